// Template arguments, inheritance, and fields that are resolved late.
class Later;
class Holder { Later later = ?; }
class Later { int n = 1; }

class Shape<int sides, string label = "shape" # sides, int corners = sides> {
  int Sides = sides;
  string Label = label;
  int Corners = corners;
  int Degrees = !mul(!sub(Sides, 2), 180);
  string Self = NAME;
  code Body = [{ return "x";
    // kept }];
}
def triangle : Shape<3>;
def square : Shape<4, corners = 8>;
def named : Shape<label = "five", sides = 5>;
def overridden : Shape<3> { let Sides = 6; }
let Sides = 10, Label = "outer" in {
  let Label = "inner" in def nested : Shape<3>;
  def body_wins : Shape<3> { let Sides = 12; }
}

class Base { int v = 1; int w = 2; }
class Left : Base { let v = 10; }
class Right : Base { let w = 20; }
def diamond : Left, Right;
def redeclared : Left { int v = 7; int w; }

class Linked<string next> { Linked Next = !cast<Linked>(next); }
def ring : Linked<"ring"> { Linked Me = ring; dag D = (ring 1); }
def chain : Linked<"ring"> { string Through = !cast<string>(Next.Next); }

deftype Byte = bits<8>;
deftype Bytes = list<Byte>;
def typed { Bytes B = [1, 0xff]; defvar twice = !add(B[0], B[0]); int T = twice; }
def 8ball { int n = -1; }
def "odd name!" { string s = "a" "b\t\"\\\n\'é"; }
def " first";
def { int big = 0xffffffffffffffff; int least = -9223372036854775808; int plus = +4; }
