; Dense cases use a table, unless the function forbids it.
define i32 @table(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 1, label %a  i32 2, label %b  i32 3, label %c  i32 4, label %d ]
a:
  ret i32 7
b:
  ret i32 3
c:
  ret i32 9
d:
  ret i32 5
other:
  ret i32 0
}
define i32 @tree(i32 %x) "no-jump-tables"="true" {
entry:
  switch i32 %x, label %other [ i32 1, label %a  i32 2, label %b  i32 3, label %c  i32 4, label %d ]
a:
  ret i32 7
b:
  ret i32 3
c:
  ret i32 9
d:
  ret i32 5
other:
  ret i32 0
}
