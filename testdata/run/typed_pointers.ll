; Typed pointers, and the layout in its long spelling, as older front ends print them.
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i32:32:32-i64:64:64-f64:64:64-a0:0:64-s0:64:64-f80:128:128-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"

%cell = type { i32, %cell* }
%handler = type i32 (%cell*)*

@last = global %cell { i32 5, %cell* null }
@first = global %cell { i32 37, %cell* @last }
@other = alias i8, bitcast (%cell* @last to i8*)
@table = global [1 x %handler] [%handler @content]
@far = global i8 addrspace(1)* null
@llvm.used = appending global [1 x i8*] [i8* bitcast (i32 (%cell*)* @content to i8*)], section "llvm.metadata"

declare void @llvm.memcpy.p0i8.p0i8.i64(i8* nocapture, i8* nocapture, i64, i32, i1)
declare void @llvm.lifetime.start.p0i8(i64, i8* nocapture)

define internal i32 @content(%cell* %c) {
  %p = getelementptr %cell, %cell* %c, i32 0, i32 0
  %v = load i32, i32 * %p
  ret i32 %v
}

define i32 @main() {
  %copy = alloca %cell
  %raw = bitcast %cell* %copy to i8*
  call void @llvm.lifetime.start.p0i8(i64 16, i8* %raw)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %raw, i8* bitcast (%cell* @first to i8*), i64 16, i32 8, i1 false)
  %link = getelementptr %cell, %cell* %copy, i32 0, i32 1
  %next = load %cell*, %cell** %link
  %f = load i32 (%cell*)*, i32 (%cell*)** getelementptr ([1 x %handler], [1 x %handler]* @table, i64 0, i64 0)
  %a = call i32 %f(%cell* %copy)
  %b = call i32 bitcast (i32 (%cell*)* @content to i32 (i8*)*)(i8* @other)
  %c = call i32 %f(%cell* %next)
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  %wide = ptrtoint i128* getelementptr ({ i8, i128 }, { i8, i128 }* null, i32 0, i32 1) to i32
  %all = add i32 %abc, %wide
  %rc = sub i32 %all, 63
  ret i32 %rc
}
