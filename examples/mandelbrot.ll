; Draws the Mandelbrot set. Try: lathe run examples/mandelbrot.ll

@shades = private constant [16 x i8] c"   ..,,::--==+*#"

declare i32 @putchar(i32)

; Counts the steps, up to 15, that z = z*z + c takes to leave the circle of radius 2.
define internal i64 @steps(double %cx, double %cy) {
entry:
  br label %step
step:
  %n = phi i64 [0, %entry], [%next, %step]
  %x = phi double [%cx, %entry], [%newX, %step]
  %y = phi double [%cy, %entry], [%newY, %step]
  %xx = fmul double %x, %x
  %yy = fmul double %y, %y
  %xy = fmul double %x, %y
  %real = fsub double %xx, %yy
  %imaginary = fadd double %xy, %xy
  %newX = fadd double %real, %cx
  %newY = fadd double %imaginary, %cy
  %next = add i64 %n, 1
  %norm = fadd double %xx, %yy
  %inside = fcmp ole double %norm, 4.0
  %early = icmp ult i64 %n, 15
  %again = and i1 %inside, %early
  br i1 %again, label %step, label %done
done:
  ret i64 %n
}

define i32 @main() {
entry:
  br label %line
line:
  %cy = phi double [-1.125, %entry], [%nextY, %endOfLine]
  br label %point
point:
  %cx = phi double [-2.0, %line], [%nextX, %point]
  %n = call i64 @steps(double %cx, double %cy)
  %address = getelementptr i8, ptr @shades, i64 %n
  %shade = load i8, ptr %address
  %character = zext i8 %shade to i32
  call i32 @putchar(i32 %character)
  %nextX = fadd double %cx, 0.046875
  %moreX = fcmp olt double %nextX, 0.75
  br i1 %moreX, label %point, label %endOfLine
endOfLine:
  call i32 @putchar(i32 10)
  %nextY = fadd double %cy, 0.125
  %moreY = fcmp ole double %nextY, 1.125
  br i1 %moreY, label %line, label %done
done:
  ret i32 0
}
