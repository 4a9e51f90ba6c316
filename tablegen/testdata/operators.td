// Each operator twice: left open in a class, and folded in a record.
class Node { int Weight = 1; }
class Leaf : Node;
def add : Node;
def mul : Node { let Weight = 3; }
def r9 : Leaf;
def r10 : Leaf;

class Numbers<int a, int b> {
  list<int> Arithmetic = [!add(a, b, 1), !sub(a, b), !mul(a, b, 2), !div(a, b), !logtwo(b), !not(a)];
  list<int> Logic = [!and(a, b, 7), !or(a, b, 16), !xor(a, b, 1), !shl(a, b), !sra(a, b), !srl(a, b)];
  list<bit> Order = [!eq(a, b), !ne(a, b), !lt(a, b), !le(a, b), !gt(a, b), !ge(a, b)];
  string Sign = !cond(!lt(a, 0) : "negative", !eq(a, 0) : "zero", true : "positive");
  int Choice = !if(a, b, ?);
  bit Known = !initialized(!if(a, b, ?));
  string Text = !cast<string>(a) # b;
  list<list<int>> Ranges = [!range(b), !range(a, b), !range(b, a, -2), !range([a, b])];
}
def n1 : Numbers<-7, 2>;
def n2 : Numbers<0, 1>;
def n3 : Numbers<5, 5>;

class Strings<string s, string t> {
  list<string> Texts = [!strconcat(s, "-", t), !toupper(s), !tolower(s), !subst(t, "<>", s),
                        !substr(s, 1), !substr(s, 1, 2), !interleave([s, t], ", "), !repr(s)];
  list<int> Facts = [!find(s, t), !find(s, t, 2), !size(s), !empty(s)];
  list<bit> Tests = [!match(s, "^[A-Z](an)+"), !lt(s, t), !eq(s, t)];
  string Code = !strconcat(s, [{ code }]);
}
def s1 : Strings<"Banana", "an">;
def s2 : Strings<"xÉz", "q">;

class Lists<list<int> l, int i> {
  list<int> Joined = !listconcat(l, [i], []) # l;
  list<int> Splat = !listsplat(i, 2);
  list<int> Removed = !listremove(l, [i]);
  list<int> Flat = !listflatten([l, []<int>, [i]]);
  int Head = !head(l);
  list<int> Tail = !tail(l);
  int At = l[i];
  list<int> One = l[i,];
  list<int> Slice = l[2...0, i, 0-1, !range(i)];
  list<string> Mapped = !foreach(x, l, "n" # !mul(x, i));
  list<int> Kept = !filter(x, l, !gt(x, i));
  int Sum = !foldl(0, l, total, x, !add(total, x));
  list<list<int>> Nested = !foreach(x, l, !foreach(y, [x, i], !add(x, y)));
  string Commas = !interleave(l, ",");
  int Guarded = !if(!lt(9, !size(l)), l[9], -1);
}
def l1 : Lists<[3, 1, 4, 1,], 1>;

class Dags<dag d, Node op> {
  dag Joined = !con(d, (add 9:$z), (? 10));
  dag Built = !dag(op, [1, ?], ["p", ?]);
  dag Names = !dag(op, ?, ["only"]);
  Node Op = !getdagop<Node>(d);
  dag Untyped = (!getdagop(d) 1);
  string OpName = !getdagopname(d);
  int First = !getdagarg<int>(d, 0);
  dag ByName = !getdagarg<dag>(d, "sub");
  string Mismatch = !getdagarg<string>(d, 0);
  list<string> ArgNames = [!getdagname(d, 0), !getdagname(d, 3)];
  list<dag> Changed = [!setdagop(d, op), !setdagopname(d, "top"), !setdagarg(d, "a", "text"), !setdagname(d, 1, "c")];
  list<int> Facts = [!size(d), !empty(d)];
}
def d1 : Dags<(add:$root 1:$a, $b, (mul r9, r10):$sub, [{c}]), mul>;
def d2 { dag Mapped = !foreach(x, (add r9, (add r10, r9:$n)), !subst(r9, mul, x)); }

class Records<Node n, string name> {
  int Weight = n.Weight;
  bit IsLeaf = !isa<Leaf>(n);
  bit IsText = !isa<string>(n);
  bit Exists = !exists<Leaf>(name);
  bit Same = !eq(n, mul);
  list<Node> Mixed = [n, r9, add];
  list<Leaf> Leaves = !instances<Leaf>();
  list<Node> Matching = !instances<Node>("^" # name);
  string Shown = !repr(n);
}
def k1 : Records<mul, "r9">;
def k2 : Records<r10, "nothing">;
