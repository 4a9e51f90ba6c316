; What __builtin_cpu_supports, __builtin_cpu_is and target_clones read on x86-64. The tables are added to this.

; A feature is present if the bit of that word of CPUID's answer is set, and the system saves the state that it needs.
%feature = type {i32, i8, i8, i8, i8, i32} ; leaf, subleaf, word, bit, number, state
; A model matches if the processor has the numbered feature too.
%model = type {i32, i8, i8, i8, i8, i8, i8} ; vendor, family, first and last model, feature, type, subtype

@__cpu_model = weak hidden global [4 x i32] zeroinitializer ; vendor, type, subtype, features
@__cpu_features2 = weak hidden global [3 x i32] zeroinitializer
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 101, ptr @__cpu_indicator_init, ptr null}]

; Returns a word of the answer, or zero if the processor has no such leaf.
define internal i32 @lathe.cpuid(i32 %leaf, i8 %subleaf, i8 %word) nounwind {
  %answer = alloca {i32, i32, i32, i32}
  %range = and i32 %leaf, u0x80000000
  %first = call {i32, i32, i32, i32} asm "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}"(i32 %range, i32 0)
  %highest = extractvalue {i32, i32, i32, i32} %first, 0
  %sub = zext i8 %subleaf to i32
  %words = call {i32, i32, i32, i32} asm "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}"(i32 %leaf, i32 %sub)
  store {i32, i32, i32, i32} %words, ptr %answer
  %place = getelementptr i32, ptr %answer, i8 %word
  %value = load i32, ptr %place
  %exists = icmp ule i32 %leaf, %highest
  %result = select i1 %exists, i32 %value, i32 0
  ret i32 %result
}

define internal i128 @lathe.features() nounwind {
entry:
  %flags = call i32 @lathe.cpuid(i32 1, i8 0, i8 2)
  %osxsave = and i32 %flags, u0x8000000
  %canAsk = icmp ne i32 %osxsave, 0
  br i1 %canAsk, label %ask, label %start
ask:
  %xcr0 = call i32 asm "xgetbv", "={ax},{cx},~{dx}"(i32 0)
  br label %start
start:
  %saved = phi i32 [0, %entry], [%xcr0, %ask]
  br label %probe
probe:
  %i = phi i64 [0, %start], [%i.next, %probe]
  %found = phi i128 [0, %start], [%found.next, %probe]
  %p = getelementptr %feature, ptr @lathe.featureTable, i64 %i
  %row = load %feature, ptr %p
  %leaf = extractvalue %feature %row, 0
  %subleaf = extractvalue %feature %row, 1
  %word = extractvalue %feature %row, 2
  %bit = extractvalue %feature %row, 3
  %number = extractvalue %feature %row, 4
  %state = extractvalue %feature %row, 5
  %value = call i32 @lathe.cpuid(i32 %leaf, i8 %subleaf, i8 %word)
  %bit.wide = zext i8 %bit to i32
  %shifted = lshr i32 %value, %bit.wide
  %isSet = trunc i32 %shifted to i1
  %granted = and i32 %state, %saved
  %isSaved = icmp eq i32 %granted, %state
  %present = and i1 %isSet, %isSaved
  %present.wide = zext i1 %present to i128
  %number.wide = zext i8 %number to i128
  %mask = shl i128 %present.wide, %number.wide
  %found.next = or i128 %found, %mask
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, FEATURE_COUNT
  br i1 %more, label %probe, label %level
level:
  %j = phi i64 [0, %probe], [%j.next, %level]
  %all = phi i128 [%found.next, %probe], [%all.next, %level]
  %q = getelementptr [2 x i128], ptr @lathe.levelTable, i64 %j
  %pair = load [2 x i128], ptr %q
  %needed = extractvalue [2 x i128] %pair, 0
  %own = extractvalue [2 x i128] %pair, 1
  %had = and i128 %all, %needed
  %reached = icmp eq i128 %had, %needed
  %added = select i1 %reached, i128 %own, i128 0
  %all.next = or i128 %all, %added
  %j.next = add i64 %j, 1
  %higher = icmp ult i64 %j.next, 4
  br i1 %higher, label %level, label %done
done:
  ret i128 %all.next
}

define weak hidden i32 @__cpu_indicator_init() nounwind {
entry:
  %known = load i32, ptr @__cpu_model
  %isDone = icmp ne i32 %known, 0
  br i1 %isDone, label %done, label %identify
identify:
  %features = call i128 @lathe.features()
  %low = trunc i128 %features to i32
  %upper = lshr i128 %features, 32
  %high = trunc i128 %upper to i96
  store i32 %low, ptr getelementptr (i32, ptr @__cpu_model, i64 3)
  store i96 %high, ptr @__cpu_features2, align 4
  %name = call i32 @lathe.cpuid(i32 0, i8 0, i8 1)
  %signature = call i32 @lathe.cpuid(i32 1, i8 0, i8 0)
  %at4 = lshr i32 %signature, 4
  %at8 = lshr i32 %signature, 8
  %at12 = lshr i32 %signature, 12
  %at20 = lshr i32 %signature, 20
  %baseModel = and i32 %at4, 15
  %extendedModel = and i32 %at12, 240
  %baseFamily = and i32 %at8, 15
  %model.wide = or i32 %baseModel, %extendedModel
  %family.wide = add i32 %baseFamily, %at20
  %model = trunc i32 %model.wide to i8
  %family = trunc i32 %family.wide to i8
  br label %compare
compare:
  %i = phi i64 [0, %identify], [%i.next, %next]
  %p = getelementptr %model, ptr @lathe.modelTable, i64 %i
  %row = load %model, ptr %p
  %rowName = extractvalue %model %row, 0
  %rowFamily = extractvalue %model %row, 1
  %first = extractvalue %model %row, 2
  %last = extractvalue %model %row, 3
  %number = extractvalue %model %row, 4
  %number.wide = zext i8 %number to i128
  %shifted = lshr i128 %features, %number.wide
  %hasFeature = trunc i128 %shifted to i1
  %sameName = icmp eq i32 %name, %rowName
  %sameFamily = icmp eq i8 %family, %rowFamily
  %fromFirst = icmp uge i8 %model, %first
  %toLast = icmp ule i8 %model, %last
  %sameKind = and i1 %sameName, %sameFamily
  %inRange = and i1 %fromFirst, %toLast
  %sameModel = and i1 %sameKind, %inRange
  %matches = and i1 %sameModel, %hasFeature
  br i1 %matches, label %record, label %next
next:
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, MODEL_COUNT
  br i1 %more, label %compare, label %vendor
record:
  %type = extractvalue %model %row, 5
  %subtype = extractvalue %model %row, 6
  store i8 %type, ptr getelementptr (i32, ptr @__cpu_model, i64 1)
  store i8 %subtype, ptr getelementptr (i32, ptr @__cpu_model, i64 2)
  br label %vendor
vendor:
  %isIntel = icmp eq i32 %name, u0x756e6547 ; "Genu"
  %isAMD = icmp eq i32 %name, u0x68747541 ; "Auth"
  %amdOrOther = select i1 %isAMD, i32 2, i32 3
  %maker = select i1 %isIntel, i32 1, i32 %amdOrOther
  store i32 %maker, ptr @__cpu_model
  br label %done
done:
  ret i32 0
}
