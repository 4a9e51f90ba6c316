// Lets libgcc's unwinder through a Mach-O image. It looks an address up in __unwind_info as Apple's does, and
// answers with the DWARF that the entry there names, or that says the same as its compact word.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

extern uint8_t *image, *unwindInfo, *callFrames;

struct header { uint32_t version, common, commonCount, personalities, personalityCount, index, indexCount; };
struct index { uint32_t function, page, tables; };
struct page { uint32_t kind; uint16_t entries, count, encodings; };
struct pair { uint32_t function, value; };
struct bases { void *text, *data, *function; };
enum { regularPage = 2, dwarfMode = 3, frameMode = 4, hasTable = 1 << 30 };

static uint8_t record[256], *end;
static void put(const void *bytes, int size) { memcpy(end, bytes, size), end += size; }
#define PUT(type, ...) put((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static void finish(uint8_t *start) {
  while ((end - start) % 8) *end++ = 0;
  *(uint32_t *)start = end - start - 4;
}

// Returns a frame description entry for a function with a frame record. One without makes no calls.
static void *describe(uint32_t word, uint8_t *function, void *personality, void *table) {
  enum { defineCFA = 12, saveAt = 5 };
  end = record;
  PUT(uint32_t, 0, 0), put("\1zPL\0\1\x78\x1e\x0a", 10), PUT(void *, personality), PUT(uint8_t, 0), finish(record);
  uint8_t *start = end, slot = 3;
  PUT(uint32_t, 0, start + 4 - record), PUT(void *, function, (void *)(1 << 30)), PUT(uint8_t, 8), PUT(void *, table);
  PUT(uint8_t, defineCFA, 29, 16, saveAt, 30, 1, saveAt, 29, 2);
  for (int bit = 0; bit < 12; bit++) {
    int first = bit < 8 ? 19 + 2 * bit : 72 + 2 * (bit - 8);
    if (word >> bit & 1) PUT(uint8_t, saveAt, first, slot, saveAt, first + 1, slot + 1), slot += 2;
  }
  finish(start);
  return start;
}

static struct pair entryAt(struct index *index, uint32_t offset) {
  struct header *h = (void *)unwindInfo;
  struct page *page = (void *)(unwindInfo + index->page);
  uint32_t *entries = (void *)page + page->entries, *common = (void *)h + h->common, *own = (void *)page + page->encodings;
  for (int i = page->count - 1;; i--) {
    uint32_t n = entries[i] >> 24;
    struct pair entry = page->kind == regularPage ? ((struct pair *)entries)[i] :
      (struct pair){index->function + (entries[i] & 0xffffff), n < h->commonCount ? common[n] : own[n - h->commonCount]};
    if (entry.function <= offset) return entry;
  }
}

void *_Unwind_Find_FDE(uint8_t *pc, struct bases *bases) {
  struct header *h = (void *)unwindInfo;
  struct index *index = (void *)h + h->index;
  if (pc < image + index->function || pc >= image + index[h->indexCount - 1].function)
    return ((__typeof__(_Unwind_Find_FDE) *)dlsym(RTLD_NEXT, __func__))(pc, bases);
  while (pc >= image + index[1].function) index++;
  struct pair entry = entryAt(index, pc - image), *table = (void *)h + index->tables;
  uint32_t word = entry.value, mode = word >> 24 & 15, personality = word >> 28 & 3, *slots = (void *)h + h->personalities;
  *bases = (struct bases){.function = image + entry.function};
  if (mode != frameMode) return mode == dwarfMode ? callFrames + (word & 0xffffff) : NULL;
  while (word & hasTable && table->function != entry.function) table++;
  return describe(word, bases->function, personality ? *(void **)(image + slots[personality - 1]) : NULL, word & hasTable ? image + table->value : NULL);
}
