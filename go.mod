module github.com/lathe-ir/lathe

go 1.26
