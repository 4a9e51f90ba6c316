; A short run of bytes is covered by two accesses that may overlap, one at each end.

@memcpy = weak alias ptr (ptr, ptr, i64), ptr @lathe.move
@memmove = weak alias ptr (ptr, ptr, i64), ptr @lathe.move
@bcmp = weak alias i32 (ptr, ptr, i64), ptr @lathe.compare
@memcmp = weak alias i32 (ptr, ptr, i64), ptr @lathe.compare

define internal ptr @lathe.move(ptr %to, ptr %from, i64 %n) #0 {
entry:
  %under16 = icmp ult i64 %n, 16
  br i1 %under16, label %short, label %medium
short:
  %under8 = icmp ult i64 %n, 8
  br i1 %under8, label %shorter, label %from8
shorter:
  %under4 = icmp ult i64 %n, 4
  br i1 %under4, label %shortest, label %from4
shortest:
  %empty = icmp eq i64 %n, 0
  br i1 %empty, label %done, label %from1
medium:
  %upTo32 = icmp ule i64 %n, 32
  br i1 %upTo32, label %from16, label %longer
longer:
  %upTo64 = icmp ule i64 %n, 64
  br i1 %upTo64, label %from32, label %long
from1:
  %middle = lshr i64 %n, 1
  %final = sub i64 %n, 1
  %from.middle = getelementptr i8, ptr %from, i64 %middle
  %from.final = getelementptr i8, ptr %from, i64 %final
  %to.middle = getelementptr i8, ptr %to, i64 %middle
  %to.final = getelementptr i8, ptr %to, i64 %final
  %a = load i8, ptr %from
  %b = load i8, ptr %from.middle
  %c = load i8, ptr %from.final
  store i8 %a, ptr %to
  store i8 %b, ptr %to.middle
  store i8 %c, ptr %to.final
  ret ptr %to
from4:
  %back4 = sub i64 %n, 4
  %from.end4 = getelementptr i8, ptr %from, i64 %back4
  %to.end4 = getelementptr i8, ptr %to, i64 %back4
  %first4 = load i32, ptr %from, align 1
  %last4 = load i32, ptr %from.end4, align 1
  store i32 %first4, ptr %to, align 1
  store i32 %last4, ptr %to.end4, align 1
  ret ptr %to
from8:
  %back8 = sub i64 %n, 8
  %from.end8 = getelementptr i8, ptr %from, i64 %back8
  %to.end8 = getelementptr i8, ptr %to, i64 %back8
  %first8 = load i64, ptr %from, align 1
  %last8 = load i64, ptr %from.end8, align 1
  store i64 %first8, ptr %to, align 1
  store i64 %last8, ptr %to.end8, align 1
  ret ptr %to
from16:
  %back16 = sub i64 %n, 16
  %from.end16 = getelementptr i8, ptr %from, i64 %back16
  %to.end16 = getelementptr i8, ptr %to, i64 %back16
  %first16 = load <2 x i64>, ptr %from, align 1
  %last16 = load <2 x i64>, ptr %from.end16, align 1
  store <2 x i64> %first16, ptr %to, align 1
  store <2 x i64> %last16, ptr %to.end16, align 1
  ret ptr %to
from32:
  %back32 = sub i64 %n, 32
  %from.end32 = getelementptr i8, ptr %from, i64 %back32
  %to.end32 = getelementptr i8, ptr %to, i64 %back32
  %first32 = load <4 x i64>, ptr %from, align 1
  %last32 = load <4 x i64>, ptr %from.end32, align 1
  store <4 x i64> %first32, ptr %to, align 1
  store <4 x i64> %last32, ptr %to.end32, align 1
  ret ptr %to
long:
  ; Both ends are read first and written last. The loops copy what lies between, with aligned stores.
  %back = sub i64 %n, 64
  %from.end = getelementptr i8, ptr %from, i64 %back
  %to.end = getelementptr i8, ptr %to, i64 %back
  %head = load <8 x i64>, ptr %from, align 1
  %tail = load <8 x i64>, ptr %from.end, align 1
  %upTo128 = icmp ule i64 %n, 128
  br i1 %upTo128, label %ends, label %direction
direction:
  %to.number = ptrtoint ptr %to to i64
  %from.number = ptrtoint ptr %from to i64
  %ahead = sub i64 %to.number, %from.number
  %overlaps = icmp ult i64 %ahead, %n
  br i1 %overlaps, label %startBackward, label %startForward
startForward:
  %past = and i64 %to.number, 63
  %lowest = sub i64 64, %past
  br label %forward
forward:
  %i = phi i64 [%lowest, %startForward], [%i.next, %forward]
  %from.i = getelementptr i8, ptr %from, i64 %i
  %to.i = getelementptr i8, ptr %to, i64 %i
  %block.i = load <8 x i64>, ptr %from.i, align 1
  store <8 x i64> %block.i, ptr %to.i, align 64
  %i.next = add i64 %i, 64
  %i.more = icmp ult i64 %i.next, %back
  br i1 %i.more, label %forward, label %ends
startBackward:
  %end.number = add i64 %to.number, %n
  %spare = and i64 %end.number, 63
  %highest = sub i64 %back, %spare
  br label %backward
backward:
  %j = phi i64 [%highest, %startBackward], [%j.next, %backward]
  %from.j = getelementptr i8, ptr %from, i64 %j
  %to.j = getelementptr i8, ptr %to, i64 %j
  %block.j = load <8 x i64>, ptr %from.j, align 1
  store <8 x i64> %block.j, ptr %to.j, align 64
  %j.next = sub i64 %j, 64
  %j.more = icmp sgt i64 %j.next, 0
  br i1 %j.more, label %backward, label %ends
ends:
  store <8 x i64> %head, ptr %to, align 1
  store <8 x i64> %tail, ptr %to.end, align 1
  br label %done
done:
  ret ptr %to
}

define weak ptr @memset(ptr %to, i32 %value, i64 %n) #0 {
entry:
  %byte = trunc i32 %value to i8
  %low = zext i8 %byte to i64
  %word = mul i64 %low, u0x0101010101010101
  %end = getelementptr i8, ptr %to, i64 %n
  %under16 = icmp ult i64 %n, 16
  br i1 %under16, label %short, label %medium
short:
  %under8 = icmp ult i64 %n, 8
  br i1 %under8, label %shorter, label %from8
shorter:
  %under4 = icmp ult i64 %n, 4
  br i1 %under4, label %shortest, label %from4
shortest:
  %empty = icmp eq i64 %n, 0
  br i1 %empty, label %done, label %from1
medium:
  %upTo32 = icmp ule i64 %n, 32
  br i1 %upTo32, label %from16, label %longer
longer:
  %upTo64 = icmp ule i64 %n, 64
  br i1 %upTo64, label %from32, label %long
from1:
  %middle = lshr i64 %n, 1
  %to.middle = getelementptr i8, ptr %to, i64 %middle
  %to.final = getelementptr i8, ptr %end, i64 -1
  store i8 %byte, ptr %to
  store i8 %byte, ptr %to.middle
  store i8 %byte, ptr %to.final
  ret ptr %to
from4:
  %half = trunc i64 %word to i32
  %to.end4 = getelementptr i8, ptr %end, i64 -4
  store i32 %half, ptr %to, align 1
  store i32 %half, ptr %to.end4, align 1
  ret ptr %to
from8:
  %to.end8 = getelementptr i8, ptr %end, i64 -8
  store i64 %word, ptr %to, align 1
  store i64 %word, ptr %to.end8, align 1
  ret ptr %to
from16:
  %one16 = insertelement <2 x i64> poison, i64 %word, i32 0
  %pair = shufflevector <2 x i64> %one16, <2 x i64> poison, <2 x i32> zeroinitializer
  %to.end16 = getelementptr i8, ptr %end, i64 -16
  store <2 x i64> %pair, ptr %to, align 1
  store <2 x i64> %pair, ptr %to.end16, align 1
  ret ptr %to
from32:
  %one32 = insertelement <4 x i64> poison, i64 %word, i32 0
  %quad32 = shufflevector <4 x i64> %one32, <4 x i64> poison, <4 x i32> zeroinitializer
  %to.end32 = getelementptr i8, ptr %end, i64 -32
  store <4 x i64> %quad32, ptr %to, align 1
  store <4 x i64> %quad32, ptr %to.end32, align 1
  ret ptr %to
long:
  %one = insertelement <8 x i64> poison, i64 %word, i32 0
  %block = shufflevector <8 x i64> %one, <8 x i64> poison, <8 x i32> zeroinitializer
  store <8 x i64> %block, ptr %to, align 1
  %to.end = getelementptr i8, ptr %end, i64 -64
  %inside = getelementptr i8, ptr %to, i64 64
  %lowest = call ptr @llvm.ptrmask(ptr %inside, i64 -64)
  br label %test
test:
  %p = phi ptr [%lowest, %long], [%p.next, %fill]
  %more = icmp ult ptr %p, %to.end
  br i1 %more, label %fill, label %tail
fill:
  store <8 x i64> %block, ptr %p, align 64
  %p.next = getelementptr i8, ptr %p, i64 64
  br label %test
tail:
  store <8 x i64> %block, ptr %to.end, align 1
  br label %done
done:
  ret ptr %to
}

define internal i32 @lathe.compare(ptr %a, ptr %b, i64 %n) #0 {
entry:
  %under16 = icmp ult i64 %n, 16
  br i1 %under16, label %short, label %long
short:
  %under4 = icmp ult i64 %n, 4
  br i1 %under4, label %testByte, label %startWords
testByte:
  %k = phi i64 [0, %short], [%k.next, %byte]
  %k.more = icmp ult i64 %k, %n
  br i1 %k.more, label %byte, label %equal
byte:
  %a.k = getelementptr i8, ptr %a, i64 %k
  %b.k = getelementptr i8, ptr %b, i64 %k
  %a.byte = load i8, ptr %a.k
  %b.byte = load i8, ptr %b.k
  %k.next = add i64 %k, 1
  %k.same = icmp eq i8 %a.byte, %b.byte
  br i1 %k.same, label %testByte, label %differ
startWords:
  %lastWord = sub i64 %n, 4
  br label %word
word:
  %j = phi i64 [0, %startWords], [%j.next, %nextWord]
  %a.j = getelementptr i8, ptr %a, i64 %j
  %b.j = getelementptr i8, ptr %b, i64 %j
  %a.word = load i32, ptr %a.j, align 1
  %b.word = load i32, ptr %b.j, align 1
  %bits = xor i32 %a.word, %b.word
  %j.same = icmp eq i32 %bits, 0
  br i1 %j.same, label %nextWord, label %inWord
nextWord:
  %j.plus = add i64 %j, 4
  %j.next = call i64 @llvm.umin(i64 %j.plus, i64 %lastWord)
  %j.more = icmp ult i64 %j, %lastWord
  br i1 %j.more, label %word, label %equal
inWord:
  %bit = call i32 @llvm.cttz(i32 %bits, i1 true)
  %bit.wide = zext i32 %bit to i64
  %within = lshr i64 %bit.wide, 3
  %j.found = add i64 %j, %within
  br label %differ
long:
  %lastBlock = sub i64 %n, 16
  br label %block
block:
  %i = phi i64 [0, %long], [%i.plus, %nextBlock], [%lastBlock, %finalBlock]
  %a.i = getelementptr i8, ptr %a, i64 %i
  %b.i = getelementptr i8, ptr %b, i64 %i
  %a.block = load <16 x i8>, ptr %a.i, align 1
  %b.block = load <16 x i8>, ptr %b.i, align 1
  %lanes = icmp ne <16 x i8> %a.block, %b.block
  %mask = bitcast <16 x i1> %lanes to i16
  %i.same = icmp eq i16 %mask, 0
  br i1 %i.same, label %nextBlock, label %inBlock
nextBlock:
  %i.plus = add i64 %i, 16
  %i.more = icmp ule i64 %i.plus, %lastBlock
  br i1 %i.more, label %block, label %finalBlock
finalBlock:
  %covered = icmp eq i64 %i, %lastBlock
  br i1 %covered, label %equal, label %block
inBlock:
  %lane = call i16 @llvm.cttz(i16 %mask, i1 true)
  %lane.wide = zext i16 %lane to i64
  %i.found = add i64 %i, %lane.wide
  br label %differ
differ:
  %at = phi i64 [%k, %byte], [%j.found, %inWord], [%i.found, %inBlock]
  %a.at = getelementptr i8, ptr %a, i64 %at
  %b.at = getelementptr i8, ptr %b, i64 %at
  %x = load i8, ptr %a.at
  %y = load i8, ptr %b.at
  %x.wide = zext i8 %x to i32
  %y.wide = zext i8 %y to i32
  %difference = sub i32 %x.wide, %y.wide
  ret i32 %difference
equal:
  ret i32 0
}

define weak ptr @memchr(ptr %start, i32 %value, i64 %n) #0 {
entry:
  %empty = icmp eq i64 %n, 0
  br i1 %empty, label %absent, label %search
search:
  %byte = trunc i32 %value to i8
  %index = call i64 @lathe.find(ptr %start, i8 %byte, i64 %n)
  %inside = icmp ult i64 %index, %n
  br i1 %inside, label %found, label %absent
found:
  %place = getelementptr i8, ptr %start, i64 %index
  ret ptr %place
absent:
  ret ptr null
}

define weak i64 @strlen(ptr %start) #0 {
  %index = tail call i64 @lathe.find(ptr %start, i8 0, i64 -1)
  ret i64 %index
}

; Returns the index of the byte, or one that is at least %n. Aligned blocks never reach into another page.
define internal i64 @lathe.find(ptr %start, i8 %byte, i64 %n) #0 {
entry:
  %one = insertelement <16 x i8> poison, i8 %byte, i32 0
  %wanted = shufflevector <16 x i8> %one, <16 x i8> poison, <16 x i32> zeroinitializer
  %number = ptrtoint ptr %start to i64
  %before = and i64 %number, 15
  %first = sub i64 0, %before
  %shift = trunc i64 %before to i16
  %firstLanes = shl i16 -1, %shift
  br label %block
block:
  %i = phi i64 [%first, %entry], [%i.next, %next]
  %valid = phi i16 [%firstLanes, %entry], [-1, %next]
  %p = getelementptr i8, ptr %start, i64 %i
  %bytes = load volatile <16 x i8>, ptr %p, align 16
  %lanes = icmp eq <16 x i8> %bytes, %wanted
  %all = bitcast <16 x i1> %lanes to i16
  %mask = and i16 %all, %valid
  %none = icmp eq i16 %mask, 0
  br i1 %none, label %next, label %found
next:
  %i.next = add i64 %i, 16
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %block, label %absent
found:
  %lane = call i16 @llvm.cttz(i16 %mask, i1 true)
  %lane.wide = zext i16 %lane to i64
  %index = add i64 %i, %lane.wide
  ret i64 %index
absent:
  ret i64 %n
}

attributes #0 = { nounwind "no-builtins" }
