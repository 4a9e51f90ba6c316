; logl of a positive constant is correctly rounded. The results are those of Python's decimal module.
; passes: instcombine
; want: store volatile fp128 0xLF35793C7673007E63FFE62E42FEFA39E
; want: store volatile fp128 0xL00000000000000000000000000000000
; want: store volatile fp128 0xLFBBC57292BF53251400357CD0E6FE681
; want: store volatile fp128 0xL871973231AE60D3BBFFEF62F40794A7B
; want: store volatile fp128 0xLFFF00000000000003FC2FFFFFFFFFFFF
; want: @logl(fp128 0xL0000000000000000C000000000000000)
; gone: fsub
target triple = "aarch64-unknown-linux-gnu"

declare fp128 @logl(fp128)

define void @logs(ptr %p, fp128 %x) {
  ; Unless its negation folds, two rules undo each other here, and use up the function's rewrites.
  %less = fsub fp128 %x, 0xL00000000000000007FFF000000000000
  store volatile fp128 %less, ptr %p
  %r0 = call fp128 @logl(fp128 0xL00000000000000004000000000000000)
  store volatile fp128 %r0, ptr %p
  %r1 = call fp128 @logl(fp128 0xL00000000000000003FFF000000000000)
  store volatile fp128 %r1, ptr %p
  %r2 = call fp128 @logl(fp128 0xL0000000000000000401DFFFFFFF80000)
  store volatile fp128 %r2, ptr %p
  %r3 = call fp128 @logl(fp128 0xL00000000000000003FFD800000000000)
  store volatile fp128 %r3, ptr %p
  %r4 = call fp128 @logl(fp128 0xL00100000000000003FFF000000000000)
  store volatile fp128 %r4, ptr %p
  %r5 = call fp128 @logl(fp128 0xL0000000000000000C000000000000000)
  store volatile fp128 %r5, ptr %p
  ret void
}
