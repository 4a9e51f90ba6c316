; What a module as a whole shows: constant globals, vtables, constant and unused arguments, and effects.
; A definition that the linker may replace, or that is optnone, shows nothing.
; passes: default<O2>
; want: ret i32 42
; want: @scaled(i32 %x)
; want: mul i32 %x, 7
; want: call i32 @replaceable()
; want: call i32 @untouched()
; want: add i32 1, 1
; want: memory(none)
; gone: @table
; gone: @setting
; gone: @log
; gone: @method
@table = internal constant [1 x ptr] [ptr @method]
@setting = internal global i32 40
@log = internal global i32 0

define internal i32 @method(ptr %self) {
  %v = load i32, ptr @setting
  store i32 %v, ptr @log
  %r = add i32 %v, 2
  ret i32 %r
}

define i32 @virtual() {
  %object = alloca ptr
  store ptr @table, ptr %object
  %methods = load ptr, ptr %object
  %target = load ptr, ptr %methods
  %r = call i32 %target(ptr %object)
  ret i32 %r
}

define internal i32 @scaled(i32 %x, i32 %factor, ptr %unused) noinline {
  %r = mul i32 %x, %factor
  ret i32 %r
}

define weak i32 @replaceable() {
  ret i32 1
}

define i32 @untouched() noinline optnone {
  %r = add i32 1, 1
  ret i32 %r
}

define i32 @caller(i32 %x, ptr %p) {
  %a = call i32 @scaled(i32 %x, i32 7, ptr %p)
  %b = call i32 @replaceable()
  %c = call i32 @untouched()
  %d = call i32 @scaled(i32 %c, i32 7, ptr null)
  %ab = add i32 %a, %b
  %all = add i32 %ab, %d
  ret i32 %all
}
