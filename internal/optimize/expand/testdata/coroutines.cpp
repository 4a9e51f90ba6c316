// Generators, tasks with symmetric transfer, exceptions and early destruction, in C++20.
#include <coroutine>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

static int alive, frames;
struct Counted {
  int n;
  Counted(int n) : n(n) { alive++; }
  Counted(const Counted &other) : n(other.n) { alive++; }
  ~Counted() { alive--; }
};

struct Allocating {
  // A freed frame is overwritten, so that any later use of it shows.
  static void *operator new(std::size_t size) { frames++; return ::operator new(size); }
  static void operator delete(void *p, std::size_t size) {
    frames--;
    for (std::size_t i = 0; i < size; i++) ((volatile char *)p)[i] = 0x5A;
    ::operator delete(p);
  }
};

template <class T> struct Generator {
  struct promise_type : Allocating {
    alignas(16) T value;
    Generator get_return_object() { return Generator(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(T v) { value = v; return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  using Handle = std::coroutine_handle<promise_type>;
  Handle h;
  explicit Generator(Handle h) : h(h) {}
  Generator(Generator &&other) : h(std::exchange(other.h, {})) {}
  ~Generator() { if (h) h.destroy(); }
  bool next() { h.resume(); return !h.done(); }
  T &value() { return h.promise().value; }
};

struct Task {
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;
  struct Transfer : std::suspend_always {
    std::coroutine_handle<> await_suspend(Handle h) noexcept { return h.promise().waiter; }
  };
  struct promise_type : Allocating {
    long result;
    std::exception_ptr error;
    std::coroutine_handle<> waiter = std::noop_coroutine();
    Task get_return_object() { return Task{Handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    Transfer final_suspend() noexcept { return {}; }
    void return_value(long v) { result = v; }
    void unhandled_exception() { error = std::current_exception(); }
  };
  Handle h;
  ~Task() { h.destroy(); }
  bool await_ready() { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> waiter) { h.promise().waiter = waiter; return h; }
  long await_resume() {
    if (h.promise().error) std::rethrow_exception(h.promise().error);
    return h.promise().result;
  }
};

// An Eager coroutine frees its own frame, perhaps before its first call returns.
struct Eager {
  struct promise_type : Allocating {
    Eager get_return_object() { return {7, 8}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
  long a, b;
};
struct Declines : std::suspend_always { bool await_suspend(std::coroutine_handle<>) { return false; } };
struct ResumesAtOnce : std::suspend_always { void await_suspend(std::coroutine_handle<> h) { h.resume(); } };
struct Big { long words[6]; };

Generator<long> fibonacci(Counted limit) {
  for (long a = 0, b = 1; a < limit.n; b += std::exchange(a, b)) co_yield a;
}
Generator<std::string> words(std::string prefix, Big big, double scale) {
  char buffer[32];
  for (long word : big.words) {
    Counted held(word);
    std::snprintf(buffer, sizeof buffer, "%g", word * scale);
    co_yield prefix;
    co_yield prefix + buffer;
  }
}
Generator<int> throws() { Counted held(1); co_yield 1; throw std::runtime_error("thrown"); }
Task leaf(long n) { if (n < 0) throw n; co_return n; }
Task sum(long n) {
  long total = 0;
  for (long i = 0; i < n; i++) total += co_await leaf(i) + co_await leaf(1);
  try { co_await leaf(-5); } catch (long e) { total += e; }
  co_return total;
}
Eager eager(int *out) { int local = 1; co_await Declines{}; local += 2; co_await ResumesAtOnce{}; *out = local; }

#define CHECK(x) if (!(x)) { std::printf("line %d fails\n", __LINE__); return 1; }

int main() {
  {
    long total = 0;
    for (auto g = fibonacci(100); g.next();) total += g.value();
    CHECK(total == 232);
    auto w = words("a long enough prefix: ", {{1, 2, 3, 4, 5, 6}}, 0.5);
    for (int i = 0; i < 6; i++) w.next();
    CHECK(w.value() == "a long enough prefix: 1.5" && alive == 1);
    auto unstarted = fibonacci(3);
    auto t = throws();
    t.next();
    try { t.next(); CHECK(false); } catch (std::runtime_error &) { CHECK(t.h.done()); }
    Task task = sum(300000); // which would overflow the stack if a transfer were not a tail call
    task.h.resume();
    CHECK(task.h.done() && task.await_resume() == 300000L * 300001 / 2 - 5);
    int out = 0;
    Eager e = eager(&out);
    CHECK(out == 3 && e.a == 7 && e.b == 8);
  }
  CHECK(alive == 0 && frames == 0);
}
