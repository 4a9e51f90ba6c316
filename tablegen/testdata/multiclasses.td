// Multiclasses, loops, conditions and sets.
class Op<string text, int cost = 1> { string Text = text; int Cost = cost; bit Fast = 0; }
class Tagged<string tag> { string Tag = tag # NAME; }
class Use<Op op> { Op Used = op; }

multiclass Forms<string text, int cost = !size(text)> {
  defvar base = text # "_";
  def rr : Op<base # "rr", cost>;
  let Fast = 1 in def V # NAME # m : Op<base # "m">;
  def : Use<!cast<Op>(NAME # "rr")>;
  assert !gt(cost, 0), "the cost of " # text # " must be positive";
}
multiclass Sized<string text, list<int> sizes> {
  foreach size = sizes in {
    if !lt(size, 32) then
      defm _ # size : Forms<text # size, 2>;
    else if !eq(size, 32) then {
      defvar note = "plain";
      def _ # size : Op<note>;
    } else
      def "" : Op<text>;
  }
}
multiclass Uses<string text> { def : Op<text # NAME>; }
multiclass Both<string text> : Forms<text>, Sized<text, [8]> { def extra : Op<NAME>; }
multiclass Alias<string text> : Both<text # "!">;

defm ADD : Forms<"add">;
defm SUB : Sized<"sub", [16, 32, 64]>, Tagged<"t">;
defm MUL : Forms<cost = 3, text = "mul">, Sized<"imul", [32]>;
defm : Forms<"nameless">;
defm DIV : Alias<"div">;

defset list<Op> All = {
  foreach i = {0-2, 7} in
    foreach j = [i, 9] in
      def R # i # _ # j : Op<"r", !add(i, j)>;
  defset list<Op> Inner = {
    foreach i = 2...1 in
      let Cost = i in def Down # i : Op<"d">;
  }
}
foreach n = ["x", "y"] in {
  defm L # n : Forms<n>;
  defm : Uses<n # n>, Tagged<n>;
  def : Op<n> { string Name = !cast<string>(!cast<Op>("ADDrr")); }
}
foreach op = Inner in def op # _use : Use<op>;
if !exists<Op>("missing") then def wrong; else def right;
defvar suffix = "_value";
def sets # suffix { list<Op> all = All; string pasted = suffix # suffix; string trailing = "t" #; }
