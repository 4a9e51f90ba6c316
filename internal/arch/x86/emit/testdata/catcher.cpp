// Compiled by Lathe. It throws, catches and cleans up around thrower.cpp, which clang compiles.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>

void throw_kind(int kind);
void call_and_catch(void (*f)());

struct Noisy {
  int id;
  ~Noisy() { std::printf("~%d ", id); }
};

namespace {
struct Local {
  int value;
};
}  // namespace

// In a comdat group, as its exception table must then be.
inline __attribute__((noinline)) int cleans_up(int kind) {
  Noisy a{1};
  throw_kind(kind == 1 ? 1 : 0);
  Noisy b{2};
  throw_kind(kind);
  if (kind == 5) throw Local{kind};
  return kind;
}

// The pads need values that differ from one call to the next, in both register files.
__attribute__((noinline)) void catches(int kind, double scale) {
  long stage = kind * 10;
  try {
    Noisy c{3};
    stage += cleans_up(0) + 1;
    scale *= 2;
    try {
      stage += cleans_up(kind);
      scale *= 3;
    } catch (Local &local) {
      std::printf("local %d ", local.value);
      throw;
    }
    std::printf("nothing");
  } catch (int n) {
    std::printf("int %d", n);
  } catch (const char *text) {
    std::printf("text %s", text);
  } catch (std::exception &e) {
    std::printf("exception %s", e.what());
  } catch (...) {
    std::printf("other");
  }
  std::printf(" at %ld %g\n", stage, scale);
}

__attribute__((noinline)) void filters(int kind) throw(int, std::runtime_error) { cleans_up(kind); }

__attribute__((noinline)) void allows_nothing() noexcept { throw_kind(1); }

__attribute__((noinline)) void large_frame(int kind) {
  alignas(64) char fixed[100] = "fixed";
  char *varying = static_cast<char *>(__builtin_alloca(kind * 100));
  std::snprintf(varying, 100, "varying");
  try {
    throw_kind(kind);
  } catch (...) {
    std::printf("%s %s\n", fixed, varying);
  }
}

__attribute__((noinline)) long double extended(int kind) {
  throw_kind(kind);
  return kind + 0.25L;
}

int main() {
  // A result that is not used must still leave the x87 stack.
  for (int i = 0; i < 10; i++) {
    Noisy d{4};
    extended(0);
    std::printf("%Lg\n", extended(5));
  }
  for (int kind = 0; kind <= 5; kind++) catches(kind, kind + 0.5);
  std::set_unexpected([] { throw 99; });
  for (int kind = 1; kind <= 3; kind++) {
    try {
      filters(kind);
    } catch (int n) {
      std::printf("filtered to %d\n", n);
    } catch (std::exception &) {
      std::printf("let through\n");
    }
  }
  large_frame(2);
  call_and_catch([] { cleans_up(3); });
  std::set_terminate([] {
    std::printf("terminated\n");
    std::exit(0);
  });
  allows_nothing();
  return 1;
}
