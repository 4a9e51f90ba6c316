// Each function returns its argument with every field one greater, after passing it through Go.
#define STRUCT(name, increment, ...) \
  struct name __VA_ARGS__; \
  struct name back_##name(char, struct name); \
  struct name name(char tag, struct name s) { s = back_##name(tag, s); increment; return s; }

STRUCT(bytes, (s.a++, s.b++, s.c++), { unsigned char a, b, c; })
STRUCT(one, s.a++, { int a; })
STRUCT(ints, (s.a++, s.b++), { int a, b; })
STRUCT(pair, (s.a++, s.b++), { float a, b; })
STRUCT(floats, (s.a++, s.b++, s.c++), { float a, b, c; })
STRUCT(doubles, (s.a++, s.b++), { double a, b; })
STRUCT(mixed, (s.a++, s.b++, s.c++), { float a; int b; double c; })
STRUCT(flagged, (s.a++, s.b = !s.b), { long long a; _Bool b; })
STRUCT(large, (s.a++, s.b = !s.b, s.c[0]++, s.c[1]++), { long long a; _Bool b; double c[2]; })
