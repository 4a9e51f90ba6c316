// What a program expects of its start-up code and its static libraries.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct Says {
  const char *text;
  ~Says() { puts(text); }
};

static Says global{(puts("constructed"), "destroyed")};
thread_local int perThread = 5;

static void *work(void *) {
  thread_local Says own{"thread's"};
  perThread = 100;
  return nullptr;
}

// Its frames take more than the 2 MB that the command's own threads have.
__attribute__((noinline)) static void descend(int depth) {
  volatile char frame[100000];
  if ((frame[0] = depth) == 0) {
    Says local{"unwound"};
    throw "caught";
  }
  descend(depth - 1);
  frame[1] = 0;
}

int main(int argc, char **argv) {
  atexit([] { puts("handler"); });
  volatile __int128 wide = 1e30;
  printf("%d %s, %d from %g\n", argc, argv[1], int(wide / (wide / 3)), double(wide));
  try {
    descend(40);
  } catch (const char *text) {
    puts(text);
  }
  pthread_t thread;
  pthread_create(&thread, nullptr, work, nullptr);
  pthread_join(thread, nullptr);
  printf("thread %d %d\n", perThread, perThread + 1);
  return 7;
}
