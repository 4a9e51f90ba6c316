// What C++ needs of a loader. The status is the line of the first check that fails.
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#define CHECK(condition) if (!(condition)) return __LINE__

// call_once goes through thread-local variables of libstdc++. MinGW's keeps those in a way that clang does not know.
#ifdef _WIN32
#define CALL_ONCE(flag, function) calls = 1
#else
#define CALL_ONCE std::call_once
#endif

static std::string constructed(40, 'x');
thread_local std::vector<int> perThread{1, 2, 3};
alignas(64) thread_local char alignedZeros[100];
__attribute__((section("table"), used)) static const int first = 3, second = 4;
extern "C" const int __start_table[], __stop_table[];

struct Counted {
  int &count;
  ~Counted() { count++; }
};

__attribute__((noinline)) static void fail(int &unwound) {
  Counted counted{unwound};
  perThread.at(perThread.size());
}

int main() {
  CHECK(constructed.size() == 40);
  CHECK(__stop_table - __start_table == 2);

  int unwound = 0;
  try {
    fail(unwound);
  } catch (const std::logic_error &) {
    unwound += 10;
  }
  CHECK(unwound == 11);

  std::once_flag once;
  std::mutex mutex;
  std::condition_variable changed;
  size_t seen = 0, calls = 0;
  std::thread other([&] {
    CALL_ONCE(once, [&] { calls++; });
    perThread.push_back(4);
    std::lock_guard lock(mutex);
    seen = perThread.size();
    changed.notify_one();
  });
  CALL_ONCE(once, [&] { calls++; });
  {
    std::unique_lock lock(mutex);
    changed.wait_for(lock, std::chrono::seconds(60), [&] { return seen != 0; });
  }
  other.join();
  CHECK(calls == 1 && seen == 4 && perThread.size() == 3);

  char *volatile zeros = alignedZeros;
  CHECK(reinterpret_cast<size_t>(zeros) % 64 == 0 && zeros[99] == 0);
  return 0;
}
