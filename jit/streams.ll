; Go may exit at any time, and does not tell the C library. So streams are flushed whenever control comes back to Go.
; The definition of @lathe.flush is added to this.

; Stands in for std::ios_base::sync_with_stdio, which would give std::cout a buffer of its own.
define zeroext i1 @lathe.staySynchronized(i1 zeroext %wanted) {
  ret i1 true
}
