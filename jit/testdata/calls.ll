@count = global i32 5
@record = constant {i8, [2 x double]} {i8 1, [2 x double] [double 2.0, double 3.0]}
@own = thread_local global i32 100

@"same answer" = alias i64 (), ptr @answer
@values = alias [2 x double], ptr getelementptr (i8, ptr @record, i64 8)
@chosen = ifunc i64 (), ptr @resolver

declare double @hypot(double, double)

define i64 @answer() { ret i64 42 }
define internal ptr @resolver() { ret ptr @answer }
define void @copies(ptr byval(i64) %p) { ret void }
define void @variadic(...) { ret void }

define hidden i64 @hidden() {
  %x = call i64 @chosen()
  %r = add i64 %x, 1
  ret i64 %r
}

define i1 @not(i1 %x) {
  %r = xor i1 %x, true
  ret i1 %r
}

; The IR's extensions hold, whatever the signs of the Go types.
define i32 @widen(i8 signext %x, i16 zeroext %y) {
  %a = sext i8 %x to i32
  %b = zext i16 %y to i32
  %r = add i32 %a, %b
  ret i32 %r
}

define fastcc i8 @narrow(i64 %x) {
  %r = trunc i64 %x to i8
  ret i8 %r
}

define double @length(float %x, double %y) {
  %wide = fpext float %x to double
  %r = call double @hypot(double %wide, double %y)
  ret double %r
}

define void @put(ptr %array, i64 %i, i32 %value) {
  %p = getelementptr i32, ptr %array, i64 %i
  store i32 %value, ptr %p
  ret void
}

define ptr @next(ptr %p) {
  %r = getelementptr i32, ptr %p, i64 1
  ret ptr %r
}

define i32 @increment() {
  %old = load i32, ptr @count
  %new = add i32 %old, 1
  store i32 %new, ptr @count
  ret i32 %new
}

; These write their arguments as the digits of a number.
define internal i64 @digit(i64 %number, i64 %digit) noinline {
  %tens = mul i64 %number, 10
  %r = add i64 %tens, %digit
  ret i64 %r
}

define i64 @four(i64 %a, i64 %b, i64 %c, i64 %d) {
  %ab = call i64 @digit(i64 %a, i64 %b)
  %abc = call i64 @digit(i64 %ab, i64 %c)
  %r = call i64 @digit(i64 %abc, i64 %d)
  ret i64 %r
}

define i64 @five(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) {
  %ab = call i64 @digit(i64 %a, i64 %b)
  %r = call i64 @four(i64 %ab, i64 %c, i64 %d, i64 %e)
  ret i64 %r
}

define i64 @six(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f) {
  %ab = call i64 @digit(i64 %a, i64 %b)
  %r = call i64 @five(i64 %ab, i64 %c, i64 %d, i64 %e, i64 %f)
  ret i64 %r
}
