; SSE2 has two registers for each value, and lanes for a mask.
define void @halves(ptr %p, ptr %q) {
  %a = load <8 x i32>, ptr %p
  %b = load <8 x i32>, ptr %q
  %less = icmp slt <8 x i32> %a, %b
  %r = select <8 x i1> %less, <8 x i32> %b, <8 x i32> splat (i32 7)
  store <8 x i32> %r, ptr %p
  ret void
}

; AVX-512 keeps the mask as it is.
define void @masks(ptr %p, ptr %q) "target-cpu"="x86-64-v4" {
  %a = load <8 x i32>, ptr %p
  %b = load <8 x i32>, ptr %q
  %less = icmp slt <8 x i32> %a, %b
  %r = select <8 x i1> %less, <8 x i32> %b, <8 x i32> splat (i32 7)
  store <8 x i32> %r, ptr %p
  ret void
}

; This processor prefers 256 bits, so 512 are used only if the source asks for them.
define void @narrow(ptr %p) "target-cpu"="x86-64-v4" "min-legal-vector-width"="0" {
  %a = load <16 x i32>, ptr %p
  %r = mul <16 x i32> %a, %a
  store <16 x i32> %r, ptr %p
  ret void
}

define void @wide(ptr %p) "target-cpu"="x86-64-v4" "min-legal-vector-width"="512" {
  %a = load <16 x i32>, ptr %p
  %r = mul <16 x i32> %a, %a
  store <16 x i32> %r, ptr %p
  ret void
}
