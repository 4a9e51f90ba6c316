// The other half of catcher.cpp.
#include <cstdio>
#include <stdexcept>

void throw_kind(int kind) {
  if (kind == 1) throw 42;
  if (kind == 2) throw "words";
  if (kind == 3) throw std::runtime_error("failure");
  if (kind == 4) throw 2.5;
}

void call_and_catch(void (*f)()) {
  try {
    f();
  } catch (std::exception &e) {
    std::printf("passed on %s\n", e.what());
  }
}
