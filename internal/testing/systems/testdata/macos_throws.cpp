int mayThrow(int);
extern "C" [[gnu::noinline, clang::preserve_most]] int unusual(int n) {
  try { return mayThrow(n); } catch (char) { return 1; }
}
int main(int argc, char **) {
  try { return mayThrow(argc) + unusual(argc); } catch (int n) { return n + argc; }
}
