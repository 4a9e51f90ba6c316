"use strict";
// Whatever comes from the report goes into the page as a text node or an attribute, never as markup.
const byID = id => document.getElementById(id);
const report = JSON.parse(byID("report").textContent);
const view = { column: null, descending: true, chosen: report.loops[0], rows: new Map(), dots: new Map() };

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const short = n => String(Number(n.toPrecision(n < 1000 ? 3 : 9)));
const percent = share => Math.round(100 * share) + "%";
const range = (least, most) => least === most ? short(most) : short(least) + "\u2013" + short(most);
const colour = type => `var(--${type})`;
const key = (type, text) => html("span", { class: "key" }, html("i", { style: "background:" + colour(type) }), text);
const source = loop => loop.line ? loop.file.split("/").pop() + ":" + loop.line : "";
const per = loop => byID("each").checked && loop.elements || 1;

// parts returns the [type, amount] pairs of loaded, stored or processed.
function parts(figure) {
  return [...Object.entries(figure.by_type ?? {}), ["untyped", figure.untyped], ["control", figure.control]].filter(part => part[1] > 0);
}

function bytesColumn(name, field) {
  return {
    name,
    value: loop => loop[field].total / per(loop),
    cell(loop, scale) {
      const pieces = parts(loop[field]).filter(([type]) => type !== "control");
      // The maxima of the types may lie on different paths, and so add up to more than the total.
      const sum = pieces.reduce((n, [, amount]) => n + amount, 0), width = 100 * this.value(loop) / scale;
      return html("div", { class: "bytes", title: pieces.map(piece => piece.join(" ")).join(", ") },
        html("span", {}, sum ? short(this.value(loop)) : ""),
        html("div", { class: "bar" }, pieces.map(([type, amount]) => html("i", { style: `width:${width * amount / sum}%;background:${colour(type)}` }))));
    },
    scale: field === "processed" ? "work" : "traffic",
  };
}

const numberColumn = (name, value, text = short) => ({ name, value, style: "number", cell: loop => value(loop) ? text(value(loop)) : "" });

const columns = [
  { name: "Function", value: loop => loop.name, isText: true, cell: loop => html("div", { class: "name", title: loop.name }, loop.name) },
  {
    name: "Loop", value: loop => loop.line ?? loop.address, style: "faint", isText: true,
    cell: loop => html("span", loop.incomplete ? { class: "warning", title: "Incomplete" } : {}, (source(loop) || loop.place) + (loop.incomplete ? " !" : "")),
  },
  numberColumn("Depth", loop => loop.depth),
  numberColumn("Insts", loop => loop.instructions / per(loop)),
  bytesColumn("Loaded", "loaded"), bytesColumn("Stored", "stored"), bytesColumn("Processed", "processed"),
  numberColumn("Flops", loop => loop.flops / per(loop)),
  numberColumn("Flops/B", loop => loop.intensity, n => n.toFixed(2)),
  numberColumn("Vector", loop => loop.vector_bits, bits => bits + "b"),
  numberColumn("Elems", loop => loop.elements ?? 0),
];

function shownLoops() {
  const words = byID("filter").value.toLowerCase(), innermost = byID("innermost").checked, each = byID("each").checked;
  const loops = report.loops.filter(loop => (loop.innermost || !innermost) && (loop.elements || !each) &&
    (loop.name + " " + source(loop)).toLowerCase().includes(words));
  if (view.column) {
    const value = view.column.value, sign = view.descending ? -1 : 1;
    loops.sort((a, b) => sign * ((value(a) > value(b)) - (value(a) < value(b))));
  }
  return loops;
}

function drawHeadings() {
  const headings = columns.map(column => html("th", { class: column.style ?? "" }, html("button", {
    click() {
      view.descending = view.column === column ? !view.descending : !column.isText;
      view.column = column;
      headings.forEach(heading => heading.removeAttribute("aria-sort"));
      this.parentNode.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
      draw();
    },
  }, column.name)));
  byID("loops").tHead.rows[0].append(...headings);
}

function drawTable(loops) {
  // Loads and stores share a scale.
  const scales = {};
  for (const column of columns.filter(column => column.scale)) {
    scales[column.scale] = loops.reduce((most, loop) => Math.max(most, column.value(loop)), scales[column.scale] ?? 1);
  }
  view.rows = new Map(loops.map(loop => [loop, html("tr",
    { tabindex: 0, click: () => choose(loop), keydown: event => { if (event.key === "Enter") choose(loop); } },
    columns.map(column => html("td", { class: column.style ?? "" }, column.cell(loop, scales[column.scale]))))]));
  byID("loops").tBodies[0].replaceWith(html("tbody", {}, [...view.rows.values()]));
}

// attainable returns the most GFLOP/s that the roofline allows. A loop that touches no data has the peak.
function attainable(loop) {
  const { peak, bandwidth } = report.roofline;
  return loop.data_bytes ? Math.min(peak, bandwidth * loop.intensity) : peak;
}

function drawRoofline(shown) {
  const { peak, bandwidth } = report.roofline, ridge = peak / bandwidth, loops = shown.filter(loop => loop.intensity > 0);
  const width = 560, height = 220, left = 46, right = 14, top = 16, bottom = 36;
  const first = Math.floor(Math.log2(loops.reduce((n, loop) => Math.min(n, loop.intensity), ridge / 4))) - 1;
  const last = Math.ceil(Math.log2(loops.reduce((n, loop) => Math.max(n, loop.intensity), ridge))) + 1;
  const lowest = Math.log2(bandwidth) + first, highest = Math.log2(peak) + 0.5;
  const x = intensity => left + (width - left - right) * (Math.log2(intensity) - first) / (last - first);
  const y = rate => height - bottom - (height - top - bottom) * (Math.log2(rate) - lowest) / (highest - lowest);
  const label = (at, height, anchor, text) => svg("text", { x: at, y: height, "text-anchor": anchor }, text);
  const grid = [];
  for (let n = first; n <= last; n += Math.ceil((last - first) / 12)) {
    grid.push(svg("line", { x1: x(2 ** n), x2: x(2 ** n), y1: top, y2: height - bottom }),
      label(x(2 ** n), height - bottom + 14, "middle", n < 0 ? "1/" + 2 ** -n : String(2 ** n)));
  }
  for (let n = Math.ceil(lowest); n <= highest; n += Math.ceil((highest - lowest) / 6)) {
    grid.push(svg("line", { x1: left, x2: width - right, y1: y(2 ** n), y2: y(2 ** n) }), label(left - 6, y(2 ** n) + 4, "end", short(2 ** n)));
  }
  const precision = loop => Object.entries(loop.flops_by_precision).sort((a, b) => b[1] - a[1])[0][0];
  view.dots = new Map(loops.map(loop => [loop, svg("circle",
    { cx: x(loop.intensity), cy: y(attainable(loop)), r: 5.5, fill: colour(precision(loop)), click: () => choose(loop, true) },
    svg("title", {}, `${loop.name} ${loop.place}: ${short(loop.intensity)} flops/byte, at most ${short(attainable(loop))} GFLOP/s`))]));
  byID("roofline").hidden = false;
  byID("roofline").replaceChildren(html("h2", {}, "Roofline"),
    html("p", {}, `The most GFLOP/s that each loop can reach with a peak of ${peak} and ${bandwidth} GB/s.`),
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Roofline" }, grid,
      svg("polyline", { points: [2 ** first, ridge, 2 ** last].map(n => [x(n), y(Math.min(peak, n * bandwidth))]).join(" ") }),
      label((left + width) / 2, height - 4, "middle", "flops for each data byte"), [...view.dots.values()]));
}

function facts(loop) {
  const split = pairs => pairs.map(([type, amount]) => key(type, `${type} ${amount}`));
  const note = (test, text) => test ? html("span", { class: "faint" }, text + " ") : "";
  const total = (least, most) => html("b", { class: "key" }, range(least, most));
  const bytes = field => [total(loop.min[field].total, loop[field].total), ...split(parts(loop[field])), note(loop[field].stack, `stack ${loop[field].stack}`)];
  const stream = s => html("div", {}, `${s.operand} `, html("span", { class: "faint" }, s.type + ", "),
    s.pattern === "strided" ? "stride " + s.stride : s.pattern === "invariant" ? s.pattern : s.pattern + " stride",
    note(true, (s.loaded ? ", loads " + s.loaded : "") + (s.stored ? ", stores " + s.stored : "")));
  return [
    ["Loaded", bytes("loaded")], ["Stored", bytes("stored")],
    ["Processed", [...bytes("processed"), note(loop.vector_bits, percent(loop.vector_share) + " vector")]],
    ["Flops", loop.flops && [total(loop.min.flops, loop.flops), ...split(Object.entries(loop.flops_by_precision)),
      note(loop.fma_flops, percent(loop.fma_share) + " FMA" + (report.roofline ? "," : "")),
      note(report.roofline, report.roofline && `at most ${short(attainable(loop))} GFLOP/s`)]],
    ["Streams", loop.streams?.map(stream)], ["Calls", loop.callees?.map(name => html("div", {}, name))],
  ].filter(fact => fact[1]).map(([name, content]) => html("tr", {}, html("th", {}, name), html("td", {}, content)));
}

function listing(loop) {
  return (loop.listing ?? []).map(inst => html("tr", { class: inst.after_gap ? "gap" : "", title: inst.line ? "line " + inst.line : "" },
    html("td", { class: "faint" }, loop.label ? inst.label ?? "" : inst.address.toString(16)),
    html("td", {}, inst.text, html("div", { class: "faint" }, (inst.types ?? []).join(", "))),
    html("td", {}, (inst.adds ?? []).map(add => key(add.type, `${add.figure} ${add.amount} ${add.type}${add.stack ? " (stack)" : ""}`)))));
}

function choose(loop, reveal) {
  for (const marks of [view.rows, view.dots]) {
    marks.get(view.chosen)?.classList.remove("chosen");
    marks.get(loop)?.classList.add("chosen");
  }
  view.chosen = loop;
  const dot = view.dots.get(loop);
  dot?.parentNode.append(dot);
  if (reveal) view.rows.get(loop)?.scrollIntoView({ block: "nearest" });
  const about = ["Loop at " + loop.place, source(loop), "depth " + loop.depth, loop.single_path ? "one path" : "several paths",
    loop.irreducible && "irreducible", loop.elements && `${loop.elements} ${loop.elements > 1 ? "elements" : "element"} an iteration`];
  byID("detail").replaceChildren(html("h2", {}, loop.name), html("p", {}, about.filter(Boolean).join(", ")),
    loop.incomplete ? html("p", { class: "warning" }, "Incomplete: " + loop.incomplete.join(", ") + ". The figures may be too low.") : "",
    html("table", { id: "facts" }, facts(loop)), html("div", { class: "scroll" }, html("table", { id: "listing" }, listing(loop))));
}

function draw() {
  const loops = shownLoops();
  drawTable(loops);
  if (report.roofline) drawRoofline(loops);
  byID("detail").hidden = !view.chosen;
  if (view.chosen) choose(view.chosen);
}

function drawHeader() {
  const count = report.loops.length;
  document.title = "Loops of " + report.file;
  byID("file").textContent = report.file;
  byID("summary").textContent = (count < report.matched ? `${count} of ${report.matched} loops.` : count === 1 ? "1 loop." : `${count} loops.`) +
    " Bytes and flops in one iteration, without inner loops, on the path that has the most." +
    (report.incomplete ? ` Functions in which unresolved jumps may hide loops: ${report.incomplete}.` : "");
  const types = new Set(report.loops.flatMap(loop => [loop.loaded, loop.stored, loop.processed].flatMap(parts).map(part => part[0])));
  const order = ["i8", "i16", "i32", "i64", "i128", "f16", "bf16", "f32", "f64", "f80", "f128", "untyped"];
  byID("legend").append(...order.filter(type => types.has(type)).map(type => key(type, type)));
}

drawHeader();
drawHeadings();
for (const id of ["filter", "innermost", "each"]) byID(id).addEventListener("input", draw);
draw();
