typedef struct node { struct node *next; int value; unsigned low : 3; signed high : 9; } node;
enum colour { red = -1, green = 7 };
union word { unsigned whole; unsigned char bytes[4]; };
struct big { long a[5]; };
typedef float four __attribute__((vector_size(16)));

int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
static const char *greeting = "hello";
__thread long per_thread = 99;
int (*callback)(const char *, ...);

static int aligned(struct big copy, double scale) {
  _Alignas(64) int wide = 17;
  return wide + copy.a[4] * scale; // stop in aligned
}

static int varying(int length) {
  short squares[length];
  for (int i = 0;; i++) {
    if (i == length)
      break; // stop at break
    squares[i] = i * i;
  }
  return squares[length - 1];
}

int main(void) {
  node last = {0, 2, 5, -100}, first = {&last, 1};
  enum colour colour = red;
  union word word = {0x04030201};
  four lanes = {1, 2, 3, 4};
  int shadowed = 1;
  {
    static int counter = 30;
    int shadowed = 2;
    counter += shadowed; // stop in first block
  }
  {
    static int letters = 40;
    letters += greeting[0]; // stop in second block
  }
  return aligned((struct big){{1, 2, 3, 4, 5}}, 0.5) != 19 || varying(4) != 9;
}
