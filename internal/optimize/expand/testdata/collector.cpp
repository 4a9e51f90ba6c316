// Walks the shadow stack of roots.ll, moves each object, and leaves it by returning and by throwing.
struct Map { int roots, described; const int *descriptions[1]; };
struct Record { Record *older; const Map *map; long roots[2]; };
extern "C" Record *llvm_gc_root_chain;
extern "C" long nest(long depth);

static long sum;
static bool throws;

extern "C" void visit() {
  for (Record *r = llvm_gc_root_chain; r; r = r->older) {
    if (r->map->roots == 2 && r->map->described == 1 && r->roots[1] == 0) sum += *r->map->descriptions[0] + r->roots[0];
    r->roots[0] += 40;
  }
  if (throws) throw 0;
}

int main() {
  if (nest(3) != 43 || sum != 3006 || llvm_gc_root_chain) return 1;
  throws = true;
  try { nest(2); } catch (int) { return llvm_gc_root_chain ? 2 : 0; }
  return 3;
}
