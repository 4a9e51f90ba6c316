// Runs a Mach-O executable on AArch64 Linux, with glibc's functions in place of libSystem's, and libstdc++'s for libc++'s.
// It maps the image where it was linked, so only binding is left to do.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct command { uint32_t kind, size; };
struct section { char name[16], segment[16]; uint64_t address, size; uint32_t offset, align, relocs, count, flags, spare[3]; };
struct segment { struct command c; char name[16]; uint64_t address, size, offset, fileSize; uint32_t most, first, count, flags; struct section sections[]; };
struct dyldInfo { struct command c; struct { uint32_t offset, size; } rebase, bind, weak, lazy; };
static uint8_t file[64 << 20];
static uint64_t segments[16];
uint64_t threadBlock;
uint8_t *image, *unwindInfo, *callFrames; // for macho_unwinder.c

// Apple's unnamed arguments are all on the stack, which a va_list with no registers left describes.
int onStack(void *first, char *format, void *stack, int toString) {
  struct { void *stack, *integers, *vectors; int integerOffset, vectorOffset; } fields = {stack};
  va_list list;
  memcpy(&list, &fields, sizeof list);
  return toString ? vsprintf(first, format, list) : vprintf(first, list);
}
void applePrintf(void), appleSprintf(void), findThreadLocal(void);
asm(".globl applePrintf, appleSprintf, findThreadLocal\n"
    "applePrintf: mov x2, sp; mov w3, 0; b onStack\n"
    "appleSprintf: mov x2, sp; mov w3, 1; b onStack\n"
    "findThreadLocal: ldr x0, [x0, 16]; adrp x16, threadBlock; ldr x16, [x16, :lo12:threadBlock]; add x0, x0, x16; ret");

// llc's code calls these.
void memset_pattern16(uint8_t *to, uint8_t *pattern, size_t size) { while (size--) to[size] = pattern[size % 16]; }
struct { double sine, cosine; } __sincos_stret(double x) { return (__typeof__(__sincos_stret(0))){sin(x), cos(x)}; }
struct { float sine, cosine; } __sincosf_stret(float x) { return (__typeof__(__sincosf_stret(0))){sinf(x), cosf(x)}; }
double __exp10(double x) { return exp10(x); }
float __exp10f(float x) { return exp10f(x); }

static void *find(const char *name, int weak) {
  if (!strcmp(name, "_printf")) return applePrintf;
  if (!strcmp(name, "_sprintf")) return appleSprintf;
  if (!strcmp(name, "__tlv_bootstrap")) return findThreadLocal;
  void *found = dlsym(RTLD_DEFAULT, name + 1);
  if (!found && !weak && strcmp(name, "dyld_stub_binder")) fprintf(stderr, "the loader lacks %s\n", name), exit(99);
  return found;
}

static uint64_t leb(uint8_t **p, int isSigned) {
  uint64_t n = 0;
  int shift = 0;
  do n |= (uint64_t)(**p & 127) << shift, shift += 7; while (*(*p)++ & 128);
  return isSigned && shift < 64 && (*p)[-1] & 64 ? n | ~0ull << shift : n;
}

static void bind(uint8_t *p, uint32_t size) {
  uint64_t at = 0, addend = 0, value = 0;
  for (uint8_t *end = p + size; p < end;) {
    uint64_t operand = *p & 15, count = 0, skip = 0;
    switch (*p++ >> 4) {
    case 2: leb(&p, 0); break;
    case 4: value = (uint64_t)find((char *)p, operand & 1), p += strlen((char *)p) + 1; break;
    case 6: addend = leb(&p, 1); break;
    case 7: at = segments[operand] + leb(&p, 0); break;
    case 8: at += leb(&p, 0); break;
    case 9: count = 1; break;
    case 10: count = 1, skip = leb(&p, 0); break;
    case 11: count = 1, skip = 8 * operand; break;
    case 12: count = leb(&p, 0), skip = leb(&p, 0); break;
    }
    for (; count > 0; count--, at += 8 + skip) *(uint64_t *)at = value + addend;
  }
}

int main(int argc, char **argv) {
  struct section *constructors = NULL;
  uint64_t entry = 0;
  fread(file, 1, sizeof file, fopen(argv[1], "rb"));
  struct command *c = (void *)(file + 32);
  for (uint32_t left = ((uint32_t *)file)[4], seen = 0; left > 0; left--, c = (void *)((char *)c + c->size)) {
    struct segment *s = (void *)c;
    struct dyldInfo *info = (void *)c;
    if (c->kind == 0x19 && (segments[seen++] = s->address)) {
      mmap((void *)s->address, s->size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      memcpy((void *)s->address, file + s->offset, s->fileSize);
      __builtin___clear_cache((char *)s->address, (char *)s->address + s->fileSize);
      for (struct section *part = s->sections; part < s->sections + s->count; part++) {
        if ((part->flags & 255) == 9) constructors = part;
        if (!strcmp(part->name, "__unwind_info")) unwindInfo = (void *)part->address, image = (void *)s->address;
        if (!strcmp(part->name, "__eh_frame")) callFrames = (void *)part->address;
        if (((part->flags & 255) == 17 || (part->flags & 255) == 18) && !threadBlock) threadBlock = part->address;
      }
    } else if (c->kind == 0x80000022) {
      bind(file + info->bind.offset, info->bind.size), bind(file + info->lazy.offset, info->lazy.size);
    } else if (c->kind == 0x80000028) {
      entry = segments[1] + *(uint64_t *)(c + 1);
    }
  }
  for (uint64_t i = 0; constructors && i < constructors->size / 8; i++) ((void (**)(void))constructors->address)[i]();
  return ((int (*)(int, char **))entry)(argc - 1, argv + 1);
}
