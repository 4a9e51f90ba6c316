// Reports on what a program gets from a static link, and no shared library gives by its plain name.
#include <stdio.h>
#include <stdlib.h>

extern char etext, edata, end;
int initialised = 1, zeroed;

// The old version refuses to allocate the result.
char *old_realpath(const char *, char *);
__asm__(".symver old_realpath, realpath@GLIBC_2.2.5");

typedef double pair __attribute__((vector_size(16)));
pair _ZGVbN2v_cos(pair);

__attribute__((target_clones("avx2", "default"))) int successor(int x) { return x + 1; }

#define SAY(...) (out += sprintf(out, __VA_ARGS__))
#define HAS(name) SAY("%s %d\n", name, !!__builtin_cpu_supports(name))
#define IS(name) SAY("%s %d\n", name, !!__builtin_cpu_is(name))

long report(char *start) {
  char *out = start;
  SAY("%d %d %d\n", (char *)report < &etext, (char *)&initialised < &edata, &edata <= (char *)&zeroed && (char *)&zeroed < &end);
  SAY("%d %d\n", old_realpath("/", NULL) == NULL, realpath("/", NULL) == NULL);
  SAY("%.3f %d\n", _ZGVbN2v_cos((pair){0, 1})[1], successor(1));
  IS("intel"); IS("amd"); IS("corei7"); IS("amdfam17h"); IS("haswell"); IS("skylake"); IS("cascadelake"); IS("znver2");
  HAS("cmov"); HAS("mmx"); HAS("popcnt"); HAS("sse"); HAS("sse2"); HAS("sse3"); HAS("ssse3"); HAS("sse4.1");
  HAS("sse4.2"); HAS("avx"); HAS("avx2"); HAS("sse4a"); HAS("fma4"); HAS("xop"); HAS("fma"); HAS("avx512f"); HAS("bmi");
  HAS("bmi2"); HAS("aes"); HAS("pclmul"); HAS("avx512vl"); HAS("avx512bw"); HAS("avx512dq"); HAS("avx512cd");
  HAS("avx512vbmi"); HAS("avx512ifma"); HAS("avx512vpopcntdq"); HAS("avx512vbmi2"); HAS("gfni"); HAS("vpclmulqdq");
  HAS("avx512vnni"); HAS("avx512bitalg"); HAS("avx512bf16"); HAS("avx512vp2intersect"); HAS("adx"); HAS("cldemote");
  HAS("clflushopt"); HAS("clwb"); HAS("clzero"); HAS("cx16"); HAS("enqcmd"); HAS("f16c"); HAS("fsgsbase"); HAS("sahf");
  HAS("lwp"); HAS("lzcnt"); HAS("movbe"); HAS("movdir64b"); HAS("movdiri"); HAS("mwaitx"); HAS("pconfig"); HAS("pku");
  HAS("prfchw"); HAS("ptwrite"); HAS("rdpid"); HAS("rdrnd"); HAS("rdseed"); HAS("rtm"); HAS("serialize"); HAS("sgx");
  HAS("sha"); HAS("shstk"); HAS("tbm"); HAS("tsxldtrk"); HAS("vaes"); HAS("waitpkg"); HAS("wbnoinvd"); HAS("xsave");
  HAS("xsavec"); HAS("xsaveopt"); HAS("xsaves"); HAS("amx-tile"); HAS("amx-int8"); HAS("amx-bf16"); HAS("uintr");
  HAS("hreset"); HAS("kl"); HAS("widekl"); HAS("avxvnni"); HAS("avx512fp16"); HAS("x86-64"); HAS("x86-64-v2");
  HAS("x86-64-v3"); HAS("x86-64-v4");
  return out - start;
}

int main(void) {
  static char text[8192];
  fwrite(text, 1, report(text), stdout);
}
