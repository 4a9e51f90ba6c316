// What clang emits for CUDA. Each kernel leaves two words for each thread, which must match llc's.
typedef unsigned long long u64;
typedef unsigned u32;
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define APART static DEVICE __attribute__((noinline))
#define KERNEL(name) extern "C" __attribute__((global)) void name(const u64 *__restrict__ in, u64 *out)
#define T __nvvm_read_ptx_sreg_tid_x()
#define A in[8 * T]
#define B in[8 * T + 2]
#define LOW out[2 * T]
#define HIGH out[2 * T + 1]

APART u64 fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
KERNEL(recursion) { LOW = fibonacci(A % 12); }

APART int twice(signed char x, bool flip) { return flip ? -2 * x : 2 * x; }
APART int square(signed char x, bool flip) { return x * x + flip; }
DEVICE int (*table[2])(signed char, bool) = {twice, square};
KERNEL(indirect) { LOW = table[A & 1](B, A & 2); }

struct Mixed { char c; short s; float f; double d; int list[3]; };
struct __attribute__((packed)) Packed { char c; u64 wide; short s; };
APART Mixed change(Mixed m, int i) { m.list[i] += m.c; m.d += m.s; return m; }
APART u64 unpack(Packed p) { return p.wide + p.c * p.s; }
APART unsigned __int128 product(unsigned __int128 x, u64 y) { return x * y + 1; }
KERNEL(structs) {
  Mixed m = change({(char)A, (short)B, 1.5f, 2.0, {1, 2, (int)A}}, B % 3);
  LOW = m.list[0] + m.list[1] * 3 + m.list[2] * 5 + (long long)m.d + unpack({(char)B, A, 7});
  HIGH = product((unsigned __int128)A << 40, B) >> 60;
}

typedef float Four __attribute__((ext_vector_type(4)));
APART Four swizzle(Four v, _Float16 h) { return v.wzyx + (float)h; }
KERNEL(vectors) { *(Four *)&LOW = swizzle((Four){(float)T, 1, (float)(A & 255), 3}, (_Float16)(int)(B & 63)); }

APART u64 total(int n, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, n);
  u64 sum = __builtin_va_arg(list, int);
  sum += __builtin_va_arg(list, double);
  while (n--) sum += __builtin_va_arg(list, u64);
  __builtin_va_end(list);
  return sum;
}
KERNEL(variadic) { LOW = total(T & 1, 5, 2.0, A); }

extern "C" DEVICE int printf(const char *, ...);
KERNEL(printing) { LOW = T == 0 ? printf("%.0d%.0s", 0, "nothing") : 0; }

__attribute__((constant)) int weights[4] = {2, -3, 5, 7};
DEVICE int numbers[3] = {10, 20, 30};
DEVICE const int *pointers[2] = {&numbers[2], &weights[1]};
DEVICE struct __attribute__((packed)) { char c; int *p; } unaligned = {1, &numbers[1]};
extern SHARED u32 dynamic[];
APART u32 peek(const u32 *p) { return *p; }
KERNEL(spaces) {
  static SHARED u32 fixed[512];
  u32 own[4] = {1, 2, 3, (u32)B};
  fixed[T] = A, dynamic[T] = B;
  __syncthreads();
  const u32 *any = A & 1 ? &fixed[511 - T] : A & 2 ? &own[B & 3] : (const u32 *)&weights[T & 3];
  LOW = *any + peek(&dynamic[T ^ 1]) + peek(any);
  HIGH = *pointers[T & 1] + *unaligned.p + __nvvm_ldg_ui((const u32 *)&B) + __nvvm_isspacep_shared(any);
}

KERNEL(atomics) {
  static SHARED int count;
  static SHARED unsigned char bytes[4];
  if (T < 4) count = bytes[T] = 0;
  __syncthreads();
  __nvvm_atom_add_gen_i(&count, A & 15);
  __atomic_fetch_add(&bytes[T & 3], (unsigned char)B, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  HIGH = __nvvm_bar0_popc(A & 1);
  LOW = count * 256 + bytes[T & 3];
}

KERNEL(switches) {
  u64 v = A;
  for (int i = 0; i < 8; i++)
    switch ((signed char)(v >> 3) % 12) {
      case 0: v += B; break;
      case 1: v ^= v >> 7; break;
      case 2: case 3: v *= 77; break;
      case 5: v = ~v; continue;
      case -4: v <<= 3; break;
      case 9: i++;
      default: v = v * 5 + i;
    }
  LOW = v;
  switch (B) { case 0: case 2: case 9: case 40: HIGH = 1; break; case ~0ull: HIGH = 2; break; case 1ull << 40: HIGH = 3; }
}

// Loops that are unrolled, with every remainder, and values that trade places.
KERNEL(strides) {
  u64 x = 1, y = 2;
  for (int i = T % 7, step = T % 5 + 1; i < T / 4; i += step) {
    u64 old = x;
    x = y + in[i], y = old;
  }
  for (int i = T % 3, step = T % 4 + 1; i < T / 8; i += step) y = y * 3 + in[i] + x;
  LOW = x, HIGH = y;
}

// Neighbouring accesses that must not be joined across the store between them.
KERNEL(aliases) {
  u32 *p = (u32 *)__builtin_assume_aligned(&LOW, 16), *q = p + (A & 3);
  p[0] = 1, *q = 9, p[1] = 2;
  u32 first = p[2];
  q[0] += 5;
  HIGH = first * 100 + p[3];
}

KERNEL(copies) {
  char buffer[200];
  __builtin_memset(buffer, T, sizeof buffer);
  __builtin_memcpy(buffer + 3, &A, 8 + B % 9);
  __builtin_memmove(buffer + 1, buffer, 11);
  __builtin_memcpy(&LOW, buffer + (B & 3), 15);
}

KERNEL(assembly) {
  u32 low = A, high;
  asm("{ .reg .u32 t; add.cc.u32 t, %0, %2; addc.u32 %1, 0, %3; mov.u32 %0, t; }" : "+r"(low), "=r"(high) : "r"((u32)B), "n"(7));
  LOW = low, HIGH = high;
}
