"use strict";
// Whatever comes from the report goes into the page as a text node or an attribute, never as markup.
const byID = id => document.getElementById(id);
const report = JSON.parse(byID("report").textContent);
const details = byID("details").textContent.split("\n");
report.loops.forEach((loop, index) => Object.assign(loop, { index, name: report.names[loop.name] }));
const view = { column: null, descending: true, chosen: report.loops[0], shown: [], scales: {}, rows: new Map(), dots: new Map() };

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
const per = loop => byID("each").checked && loop.elements || 1;

// parts returns the [type, amount] pairs of loaded, stored or processed.
function parts(figure) {
  return [...Object.entries(figure?.by_type ?? {}), ["untyped", figure?.untyped], ["control", figure?.control]].filter(part => part[1] > 0);
}

function bytesColumn(name, field) {
  return {
    name, style: "amount",
    value: loop => (loop[field]?.total ?? 0) / per(loop),
    cell(loop, scale) {
      // The maxima of the types may lie on different paths, and so add up to more than the total.
      const pieces = parts(loop[field]), sum = pieces.reduce((n, [, amount]) => n + amount, 0);
      // The scale is logarithmic, since one library has loops of 4 bytes and of 40,000.
      const width = 100 * Math.log2(1 + this.value(loop)) / Math.log2(1 + scale);
      return sum ? html("div", { class: "bytes", title: pieces.map(piece => piece.join(" ")).join(", ") },
        html("span", {}, short(this.value(loop))),
        html("div", { class: "bar" }, pieces.map(([type, amount]) => html("i", { style: `width:${width * amount / sum}%;background:${colour(type)}` })))) : "";
    },
    scale: field === "processed" ? "work" : "traffic",
  };
}

const numberColumn = (name, of, text = short) => ({ name, value: loop => of(loop) || 0, style: "number", cell: loop => of(loop) ? text(of(loop)) : "" });
const textColumn = (name, style, value) => ({ name, style, value, cell: value, isText: true });

const columns = [
  textColumn("Function", "name", loop => loop.name),
  {
    name: "Loop", value: loop => (loop.source ?? loop.place).replace(/[0-9a-f]+$/, digits => digits.padStart(16, "0")), style: "place", isText: true,
    cell: loop => html("span", loop.incomplete ? { class: "warning", title: "Incomplete" } : {}, (loop.source ?? loop.place) + (loop.incomplete ? " !" : "")),
  },
  report.loops.some(loop => loop.samples) && numberColumn("Time", loop => loop.samples, share => (100 * share).toFixed(1) + "%"),
  numberColumn("Depth", loop => loop.depth),
  numberColumn("Insts", loop => loop.insts / per(loop)),
  bytesColumn("Loaded", "loaded"), bytesColumn("Stored", "stored"), bytesColumn("Processed", "processed"),
  numberColumn("Flops", loop => loop.flops / per(loop)),
  numberColumn("Flops/B", loop => loop.intensity, n => n.toFixed(2)),
  numberColumn("Vector", loop => loop.vector, bits => bits + "b"),
  numberColumn("Elems", loop => loop.elements),
  report.model && numberColumn("Cycles", loop => loop.cycles / per(loop)),
  report.model && textColumn("Bound", "bound", loop => loop.bound?.replace("dependency ", "") ?? ""),
  report.model && numberColumn("Peak", loop => loop.peak, percent),
].filter(Boolean);

function shownLoops() {
  const words = byID("filter").value.toLowerCase(), innermost = byID("innermost").checked, each = byID("each").checked;
  const loops = report.loops.filter(loop => (loop.innermost || !innermost) && (loop.elements || !each) &&
    (loop.name + " " + (loop.source ?? "") + " " + loop.place).toLowerCase().includes(words));
  if (view.column) {
    const value = view.column.value, sign = view.descending ? -1 : 1;
    loops.sort((a, b) => sign * ((value(a) > value(b)) - (value(a) < value(b))));
  }
  return loops;
}

function drawHeadings() {
  const headings = columns.map(column => html("th", { class: column.style === "number" ? "number" : "" }, html("button", {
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
  Object.assign(view, { shown: loops, scales: {}, rows: new Map() });
  // Loads and stores share a scale.
  for (const column of columns.filter(column => column.scale)) {
    view.scales[column.scale] = loops.reduce((most, loop) => Math.max(most, column.value(loop)), view.scales[column.scale] ?? 1);
  }
  byID("loops").tBodies[0].replaceChildren();
  byID("rows").scrollTop = 0;
  addRows(0);
}

// addRows draws the rows up to a place in the order, and some more. The rest wait until the user scrolls to them.
function addRows(place) {
  for (const loop of view.shown.slice(view.rows.size, place + 100)) {
    view.rows.set(loop, html("tr",
      { tabindex: 0, class: loop === view.chosen ? "chosen" : "", click: () => choose(loop), keydown: event => { if (event.key === "Enter") choose(loop); } },
      columns.map(column => html("td", { class: column.style, "data-name": column.name, ...column.style === "name" && { title: loop.name } },
        column.cell(loop, view.scales[column.scale]) || []))));
    byID("loops").tBodies[0].append(view.rows.get(loop));
  }
}

// attainable returns the most GFLOP/s that the roofline allows. A loop that touches no data has the peak.
function attainable(loop) {
  const { peak, bandwidth } = report.roofline;
  return loop.intensity ? Math.min(peak, bandwidth * loop.intensity) : peak;
}

function drawRoofline(shown) {
  const { peak, bandwidth } = report.roofline, ridge = peak / bandwidth, loops = shown.filter(loop => loop.intensity > 0);
  const width = 440, height = 240, left = 46, right = 14, top = 16, bottom = 36;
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
  view.dots = new Map(loops.map(loop => [loop, svg("circle",
    { cx: x(loop.intensity), cy: y(attainable(loop)), r: 5.5, fill: colour(loop.precision), click: () => choose(loop, true) },
    svg("title", {}, `${loop.name} ${loop.place}: ${short(loop.intensity)} flops/byte, at most ${short(attainable(loop))} GFLOP/s`))]));
  byID("roofline").hidden = false;
  byID("roofline").replaceChildren(html("h2", {}, "Roofline"),
    html("p", {}, `The most GFLOP/s that each loop can reach with a peak of ${peak} and ${bandwidth} GB/s${report.limits && ": " + report.limits}.`),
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
    ["Cycles", loop.cycles && [html("b", { class: "key" }, short(loop.cycles)), `bound by ${loop.bound} `,
      note(true, `(front end ${loop.bounds.front_end}, ports ${loop.bounds.ports} on ${loop.ports ?? "none"}, chain ${loop.bounds.chain})`)]],
    ["Each cycle", [loop.bytes_per_cycle && `${short(loop.bytes_per_cycle)} data bytes`,
      loop.flops_per_cycle && `${short(loop.flops_per_cycle)} flops, ${percent(loop.peak_share)} of the peak`].filter(Boolean).join(", ")],
    ["Advice", loop.advice],
    ["Streams", loop.streams?.length > 4 ? html("details", {}, html("summary", {}, loop.streams.length + " streams"), loop.streams.map(stream)) : loop.streams?.map(stream)],
    ["Calls", loop.callees?.map(name => html("div", {}, name))],
  ].filter(fact => fact[1]).map(([name, content]) => html("tr", {}, html("th", {}, name), html("td", {}, content)));
}

function listing(loop, place) {
  const column = loop.columns;
  let address = loop.label ? 0n : BigInt(place);
  return (column.text ?? []).map((text, i) => html("tr",
    { class: (column.gap[i] === "true" ? "gap " : "") + (column.latency[i].startsWith("*") ? "chain" : ""), title: column.line[i] > 0 ? "line " + column.line[i] : "" },
    html("td", { class: "faint" }, loop.label ? column.place[i] : (address += BigInt(column.place[i])).toString(16)),
    html("td", { class: "number" }, column.samples[i]), html("td", { class: "number", title: "Latency. A star marks the slowest chain." }, column.latency[i]),
    html("td", {}, text), html("td", { class: "faint" }, column.types[i]), html("td", {}, column.adds[i])));
}

// unpack returns all that is known of a loop, or nothing if the page had no room for it.
async function unpack(row) {
  if (!details[row.index]) return;
  const bytes = Uint8Array.from(atob(details[row.index]), letter => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"))).json();
}

async function choose(row, reveal) {
  if (reveal) addRows(view.shown.indexOf(row));
  for (const marks of [view.rows, view.dots]) {
    marks.get(view.chosen)?.classList.remove("chosen");
    marks.get(row)?.classList.add("chosen");
  }
  view.chosen = row;
  const dot = view.dots.get(row);
  dot?.parentNode.append(dot);
  if (reveal) view.rows.get(row)?.scrollIntoView({ block: "nearest" });
  const loop = await unpack(row);
  if (view.chosen !== row) return;
  if (!loop) {
    byID("detail").replaceChildren(html("h2", {}, row.name),
      html("p", {}, `The page has no room for this loop's details. Run lathe stats --annotate --address ${row.place} for them.`));
    return;
  }
  const about = ["Loop at " + row.place, row.source, loop.inlined_line && `inlined from ${loop.inlined_file.split("/").pop()}:${loop.inlined_line}`,
    "depth " + loop.depth, loop.single_path ? "one path" : "several paths",
    loop.irreducible && "irreducible", loop.elements && `${loop.elements} ${loop.elements > 1 ? "elements" : "element"} an iteration`];
  byID("detail").replaceChildren(html("h2", {}, row.name), html("p", {}, about.filter(Boolean).join(", ")),
    loop.incomplete ? html("p", { class: "warning" }, "Incomplete: " + loop.incomplete.join(", ") + ". The figures may be too low.") : "",
    html("table", { id: "facts" }, facts(loop)), html("div", { class: "scroll" }, html("table", { id: "listing" }, listing(loop, row.place))));
}

function draw() {
  const loops = shownLoops();
  drawTable(loops);
  if (report.roofline && report.loops.some(loop => loop.intensity)) drawRoofline(loops);
  byID("detail").hidden = !view.chosen;
  if (view.chosen) choose(view.chosen);
}

function drawHeader() {
  const count = report.loops.length;
  document.title = "Loops of " + report.file;
  byID("file").textContent = report.file;
  byID("summary").textContent = (count < report.matched ? `${count} of ${report.matched} loops.` : count === 1 ? "1 loop." : `${count} loops.`) +
    " Bytes and flops in one iteration, without inner loops, on the path that has the most. Bars have a logarithmic scale." +
    (report.model ? ` Cycles are for ${report.model.name}, with the data in the first-level cache.` : "") +
    (report.incomplete ? ` Functions in which unresolved jumps may hide loops: ${report.incomplete}.` : "");
  const types = new Set(report.loops.flatMap(loop => [loop.loaded, loop.stored, loop.processed].flatMap(parts).map(part => part[0])));
  const order = ["i8", "i16", "i32", "i64", "i128", "f16", "bf16", "f32", "f64", "f80", "f128", "untyped"];
  byID("legend").append(...order.filter(type => types.has(type)).map(type => key(type, type)));
}

drawHeader();
drawHeadings();
for (const id of ["filter", "innermost", "each"]) byID(id).addEventListener("input", draw);
byID("rows").addEventListener("scroll", ({ target }) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) addRows(view.rows.size);
});
draw();
