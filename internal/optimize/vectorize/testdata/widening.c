typedef unsigned char u8;

long total(int *x, int n) { // saddw2
	long sum = 0;
	for (int i = 0; i < n; i++) sum += x[i];
	return sum;
}

void products(unsigned long *restrict out, unsigned *x, unsigned *y, int n) { // umull2
	for (int i = 0; i < n; i++) out[i] = (unsigned long)x[i] * y[i];
}

int squares(u8 *x, u8 *y, int n) { // smlal2
	int sum = 0;
	for (int i = 0; i < n; i++) sum += (x[i] - y[i]) * (x[i] - y[i]);
	return sum;
}

void distances(u8 *restrict out, u8 *x, u8 *y, int n) { // uabd
	for (int i = 0; i < n; i++) out[i] = __builtin_abs(x[i] - y[i]);
}
