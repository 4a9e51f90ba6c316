// Classes called as functions. Equal calls share one anonymous record.
class Fib<int n> {
  int ret = !if(!lt(n, 2), n, !add(Fib<!sub(n, 1)>.ret, Fib<!sub(n, 2)>.ret));
}
class Pair<int a, int b = !add(a, 1)> { list<int> ret = [a, b]; }
class Caller<int n> {
  int F = Fib<n>.ret;
  Pair P = Pair<n>;
  Pair Q = Pair<b = n, a = 0>;
  list<int> Each = !foreach(i, [1, n], Pair<i>.ret[1]);
  Pair Closed = Pair<!foldl(0, [n, n], sum, i, !add(sum, i))>;
}
def first : Caller<10>;
def second : Caller<10>;
class Late { int N = 1; int F = Fib<N>.ret; }
def late : Late { let N = 12; }
foreach i = [1, 2] in def : Caller<i> { int Again = Fib<i>.ret; }
