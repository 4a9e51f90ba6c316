#include <pthread.h>
#include <stdio.h>

__thread long shared = 5;
__thread char padding[70000];
static __thread double own[3] = {1, 2, 3};
extern int absent __attribute__((weak));

static void *work(void *step) {
	for (volatile int i = 0; i < 3; i++) own[i] += shared += (long)step + padding[69999]++;
	printf("%ld %g %d\n", shared, own[2], &absent != 0);
	return 0;
}

int main(void) {
	pthread_t other;
	work((void *)1);
	pthread_create(&other, 0, work, (void *)2);
	pthread_join(other, 0);
	work((void *)3);
}
