// Returns the sum of the squared differences of two arrays of bytes, modulo 2^32.
unsigned distance(const unsigned char *a, const unsigned char *b, unsigned long count) {
  unsigned sum = 0;
  for (unsigned long i = 0; i < count; i++) {
    int difference = a[i] - b[i];
    sum += difference * difference;
  }
  return sum;
}
