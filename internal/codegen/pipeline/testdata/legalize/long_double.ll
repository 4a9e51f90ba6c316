; On AArch64 Linux an fp128 is a long double, and musl has no other names for its functions.
target triple = "aarch64-unknown-linux-gnu"

define fp128 @quads(fp128 %a, fp128 %b) {
  %sine = call fp128 @llvm.sin(fp128 %a)
  %rest = frem fp128 %sine, %b
  ret fp128 %rest
}
