// Reads the values of maps.ll through its stack maps, as a runtime would.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct header { uint32_t version, functions, constants, records; };
struct function { char *address; int64_t frame_size, records; };
struct location { uint16_t kind, size, reg, unused; int32_t offset; };
struct record { uint64_t id; uint32_t offset; uint16_t flags, count; struct location locations[5]; uint32_t padding, live[2]; };
struct header *maps(void);
void fixed(long, double), varying(long, double);

#ifdef __aarch64__
enum { SP = 31, FP = 29, RETURN_ADDRESS = 0 };
static const char nops[] = "\x1f\x20\x03\xd5\x1f\x20\x03\xd5";
#else
enum { SP = 7, FP = 6, RETURN_ADDRESS = 8 };
static const char nops[] = "\x90\x90\x90\x90\x90\x90\x90\x90";
#endif
#define CHECK(x) if (!(x)) exit(__LINE__)

static int inspected;

void inspect(long id) {
  char *sp = __builtin_dwarf_cfa(), *fp = *(char **)__builtin_frame_address(0), *place[3];
  struct header *h = maps();
  struct function *f = (struct function *)(h + 1) + id - 1;
  int64_t *constants = (int64_t *)((struct function *)(h + 1) + h->functions);
  struct record *r = (struct record *)(constants + h->constants) + id - 1;
  CHECK(h->version == 3 && h->functions == 2 && h->records == 2 && r->id == id && r->count == 5);
  CHECK(f->address == (char *)(id == 1 ? fixed : varying) && !memcmp(f->address + r->offset, nops, 8));
  CHECK(id == 1 ? f->frame_size > 0 && (f->frame_size + RETURN_ADDRESS) % 16 == 0 : f->frame_size == -1);
  for (int i = 0; i < 3; i++) {
    CHECK(r->locations[i].kind == (i < 2 ? 3 : 2) && (r->locations[i].reg == SP || r->locations[i].reg == FP));
    place[i] = (r->locations[i].reg == SP ? sp : fp) + r->locations[i].offset;
    CHECK(id == 2 || place[i] < sp + f->frame_size);
  }
  CHECK(*(long *)place[0] == 42 && *(double *)place[1] == 2.5 && *(long *)place[2] == 77);
  CHECK(r->locations[3].kind == 4 && r->locations[3].offset == -5);
  CHECK(r->locations[4].kind == 5 && constants[r->locations[4].offset] == 0x123456789abcdef);
  inspected++;
}

int main(void) {
  fixed(41, 2.5);
  varying(41, 2.5);
  return inspected != 2;
}
