module github.com/lathe-ir/lathe

go 1.26.0

require (
	github.com/edsrzf/mmap-go v1.2.0
	github.com/rogpeppe/go-internal v1.16.0
	github.com/urfave/cli/v3 v3.14.0
)

require github.com/ebitengine/purego v0.11.3

require (
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.50.0
	golang.org/x/tools v0.26.0 // indirect
)
