; Linkages, visibilities, aliases and names.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@external = global i32 1
@weak = weak global i32 2
@linkonce = linkonce global i32 3
@internal = internal global i32 4
@private = private global [2 x i32] [i32 5, i32 6]
@secret = private global i32 7
@hidden = hidden global i32 8
@protected = protected global i32 9
@local = dso_local global i32 10
@unused = external global i32

@alias = alias i32, ptr @external
@weak.alias = weak hidden alias i32, ptr @internal
@alias.of.alias = internal alias i32, ptr @alias
@inside = alias i32, ptr getelementptr (i32, ptr @private, i64 1)
@thread = thread_local global i32 1
@thread.alias = thread_local alias i32, ptr @thread

@"with space" = global i32 11
@"1st" = global i32 12
@"$dollar" = global i32 13
@"quote\22 and \5C" = global i32 14
@"a,b;c#d-e" = global i32 15
@"größe" = global i32 16
@"\01verbatim" = global i32 17
@rax = global i32 18
@users = global [9 x ptr] [ptr @"with space", ptr @"1st", ptr @"$dollar", ptr @"quote\22 and \5C", ptr @"a,b;c#d-e",
  ptr @"größe", ptr @"\01verbatim", ptr @secret, ptr @local]
