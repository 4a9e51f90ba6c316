extern "C" int printf(const char *, ...);

struct Loud {
	double value;
	~Loud() { printf("%g ", value); }
};

// The unwinder must restore saved registers of both files, through frames of each kind.
__attribute__((noinline)) double dive(int n, double x) {
	Loud loud{x};
	alignas(64) volatile char large[70000];
	large[n] = n;
	if (n == 0) throw n + 7;
	auto *dynamic = (volatile char *)__builtin_alloca(n * 100);
	dynamic[1] = 1;
	return dive(n - 1, x * 2) + x + large[n] + dynamic[1];
}

__attribute__((noinline)) double middle(int n, double x) { return dive(n, x + 1) * x + n; }

int main(int one, char **) {
	double kept = one * 1.5;
	for (long i = 0; i < 3; i++, kept *= 3) try {
		middle(i, kept);
	} catch (int n) {
		printf("caught %d %ld %g\n", n, i, kept);
	}
}
