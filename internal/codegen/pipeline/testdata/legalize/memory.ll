; An aggregate is copied as its members.
define void @copy(ptr %from, ptr %to) {
  %pair = load {i64, float}, ptr %from
  store {i64, float} %pair, ptr %to
  ret void
}

; No instruction does this, so it becomes a loop.
define i32 @nand(ptr %p, i32 %x) {
  %old = atomicrmw nand ptr %p, i32 %x seq_cst
  ret i32 %old
}
