// Counts the bytes that equal a value.
long count(const unsigned char *data, long length, unsigned char value) {
  long total = 0;
  for (long i = 0; i < length; i++) total += data[i] == value;
  return total;
}

struct range { int least, greatest; };

// Returns the least and the greatest of at least one number.
struct range bounds(const int *numbers, long length) {
  struct range r = {numbers[0], numbers[0]};
  for (long i = 0; i < length; i++) {
    if (numbers[i] < r.least) r.least = numbers[i];
    if (numbers[i] > r.greatest) r.greatest = numbers[i];
  }
  return r;
}

// Returns the number of days in a month, counted from 1, of a year that is not a leap year.
int days(unsigned long month) {
  static const unsigned char table[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  return month - 1 < 12 ? table[month - 1] : 0;
}
