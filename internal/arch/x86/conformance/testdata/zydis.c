// Reads one instruction a line, in hexadecimal, and prints what Zydis knows of it:
// its mnemonic, then NAME,BYTES,ELEMENT,ROLE for each register or memory operand.
// With a file as its argument, it instead times the full decoding of that file.
#include <Zydis/Zydis.h>
#include <stdio.h>
#include <time.h>

static ZydisDecoder decoder;
static ZydisDecodedInstruction in;
static ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

static int decode(const unsigned char *code, size_t length) {
  return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, length, &in, operands));
}

static char kind(ZydisElementType type) {
  switch (type) {
  case ZYDIS_ELEMENT_TYPE_INT:
  case ZYDIS_ELEMENT_TYPE_UINT:
    return 'i';
  case ZYDIS_ELEMENT_TYPE_FLOAT16:
  case ZYDIS_ELEMENT_TYPE_FLOAT32:
  case ZYDIS_ELEMENT_TYPE_FLOAT64:
  case ZYDIS_ELEMENT_TYPE_FLOAT80:
    return 'f';
  default:
    return '?';
  }
}

static void describe(void) {
  printf("%s", ZydisMnemonicGetString(in.mnemonic));
  for (ZydisDecodedOperand *o = operands; o < operands + in.operand_count; o++) {
    int memory = o->type == ZYDIS_OPERAND_TYPE_MEMORY;
    if (memory || o->type == ZYDIS_OPERAND_TYPE_REGISTER)
      printf(" %s,%d,%c%d,%d", memory ? "memory" : ZydisRegisterGetString(o->reg.value), o->size / 8,
             kind(o->element_type), o->element_size,
             !!(o->actions & ZYDIS_OPERAND_ACTION_MASK_READ) | !!(o->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) << 1);
  }
}

static void measure(FILE *file) {
  static unsigned char code[1 << 24];
  size_t length = fread(code, 1, sizeof code, file), count = 0;
  clock_t start = clock();
  for (size_t at = 0; at < length; count++) at += decode(code + at, length - at) ? in.length : 1;
  printf("%f\n", 1e9 * (clock() - start) / CLOCKS_PER_SEC / count);
}

int main(int argc, char **argv) {
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  if (argc > 1) {
    measure(fopen(argv[1], "rb"));
    return 0;
  }
  for (char line[64]; fgets(line, sizeof line, stdin); putchar('\n')) {
    unsigned char code[32];
    size_t length = 0;
    while (sscanf(line + 2 * length, "%2hhx", &code[length]) == 1) length++;
    if (decode(code, length) && in.length == length) describe();
  }
}
