namespace shapes {
struct Base { int id = 3; virtual int area() const { return 0; } virtual ~Base() {} };
template <class T, int N> struct Row : virtual Base {
  T cells[N] = {};
  static const int length = -2;
  static int made;
  int area() const override {
    return cells[1] * N; // stop in method
  }
};
template <class T, int N> int Row<T, N>::made = 8;
enum class Kind : unsigned char { flat = 200 };
int hidden = 12;
}

int main() {
  using namespace shapes;
  Row<short, 2> row;
  row.cells[1] = 21;
  Base &base = row;
  int Base::*member = &Base::id;
  Kind kind = Kind::flat;
  auto twice = [&](int n) { return n * row.made; };
  return base.area() + twice(hidden) != 138; // stop in main
}
