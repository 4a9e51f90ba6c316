package main

import (
	"embed"
	"fmt"
)

// drivers holds the programs, and the work for programs, that no Debian package provides.
//
//go:embed drivers
var drivers embed.FS

// program is a recipe. Its paths are relative to the cache's src folder.
type program struct {
	name string
	// debian is the source package, if there is one. Prepare is a command that is run in its folder.
	debian  string
	prepare []string
	// sources are patterns. Omit is the name of a file that they match but is not wanted.
	sources  []string
	omit     string
	compiler string
	flags    []string
	variants []string
	// link is the linker and its libraries.
	link string
	// run is a script that gets the executable as $1 and the src folder as $src, and prints a result.
	run string
}

// raw is the variant that no optimiser has seen.
const raw = "raw"

// variantFlags returns clang's flags for a variant.
func variantFlags(variant string) ([]string, error) {
	switch variant {
	case "O0", "O1", "O2":
		return []string{"-" + variant}, nil
	case "v3":
		return []string{"-O3", "-march=x86-64-v3"}, nil
	case "g":
		return []string{"-O2", "-g"}, nil
	case raw:
		return []string{"-O2", "-Xclang", "-disable-llvm-passes"}, nil
	}
	return nil, fmt.Errorf("there is no variant %q", variant)
}

// roundTrip returns the script for a compressor.
func roundTrip(flag string) string {
	return `t=$(mktemp); trap 'rm $t' EXIT; "$1" ` + flag + ` <"$src/text" >$t; "$1" -d <$t | cmp - "$src/text"; md5sum <$t`
}

func programs() []program {
	const cc, cxx, linkC, alone = "clang-22", "clang++-22", "gcc -lm", `"$1"`
	usual := []string{"O0", "O1", "O2", "v3", raw}
	withDebug := with(usual, "g")
	return []program{
		{ // Sorting, and a decoder written as one irreducible state machine.
			name: "bzip2", debian: "bzip2", compiler: cc, variants: usual, link: linkC, run: roundTrip("-z"),
			sources: []string{"bzip2/blocksort.c", "bzip2/bzlib.c", "bzip2/bzip2.c", "bzip2/huffman.c", "bzip2/*table.c", "bzip2/*compress.c"},
			flags:   []string{"-std=gnu17"},
		},
		{ // C++ written with SSE and AVX intrinsics: shuffles, broadcasts, all sixteen vector registers in use.
			name: "eigen", compiler: cxx, variants: usual, link: "g++", run: alone,
			sources: []string{"drivers/eigen.cpp"}, flags: []string{"-std=c++17", "-DNDEBUG", "-I/usr/include/eigen3"},
		},
		{ // C++: exceptions, comdats, static constructors, thread-local objects, the standard library.
			name: "json", compiler: cxx, variants: withDebug, link: "g++ -pthread", run: alone,
			sources: []string{"drivers/json.cpp"}, flags: []string{"-std=c++17"},
		},
		{ // Loops that clang vectorises. Every value is a small integer, so results are exact with or without FMA.
			name: "kernels", compiler: cc, variants: usual, link: linkC, run: alone,
			sources: []string{"drivers/kernels.c"},
			flags:   []string{"-fno-math-errno", "-fassociative-math", "-fno-signed-zeros", "-fno-trapping-math"},
		},
		{ // An interpreter: one huge function of computed gotos, setjmp, varargs, doubles.
			name: "lua", debian: "lua5.4", compiler: cc, variants: withDebug, link: linkC, run: `"$1" "$src/drivers/work.lua"`,
			prepare: []string{"touch", "src/lua5.4-deb-multiarch.h"},
			sources: []string{"lua5.4/src/*.c"}, omit: "luac.c",
			flags: []string{"-DLUA_USE_POSIX", "-Ilua5.4/src", `-DDEB_HOST_MULTIARCH="x86_64-linux-gnu"`},
		},
		{ // Rust with its standard library linked in as IR: panics that unwind, i128, atomics, SSE2 hash tables.
			name: "rust", compiler: "rustc", variants: []string{"O0", "O2", "v3", raw}, link: "gcc -pthread -lm -ldl", run: alone,
			sources: []string{"drivers/main.rs"}, flags: []string{"--edition", "2021", "-Clto=fat", "-Ccodegen-units=1"},
		},
		{ // A database: 1,500 functions, large switches, long double. Its own speed test hashes every result.
			name: "sqlite", debian: "sqlite3", compiler: cc, variants: withDebug, link: linkC,
			prepare: []string{"sh", "-c", "test -e sqlite3.c || make -s -f Makefile.linux-gcc TOP=. sqlite3.c"},
			sources: []string{"sqlite3/sqlite3.c", "sqlite3/test/speedtest1.c"},
			flags:   []string{"-Isqlite3", "-DSQLITE_THREADSAFE=0", "-DSQLITE_OMIT_LOAD_EXTENSION"},
			run:     `"$1" --memdb --size 25 --verify | grep "Verification Hash"`,
		},
		{ // Tight integer loops under register pressure.
			name: "zlib", debian: "zlib", compiler: cc, variants: usual, link: linkC, run: roundTrip("-9"),
			sources: []string{"zlib/*.c", "zlib/test/minigzip.c"}, flags: []string{"-Izlib", "-DHAVE_UNISTD_H", "-std=gnu17"},
		},
		{ // Heavy inlining, SSE2 intrinsics, inline assembly, functions with their own target features.
			name: "zstd", debian: "libzstd", compiler: cc, variants: usual, link: linkC, run: `"$1" <"$src/text"`,
			sources: []string{"libzstd/lib/common/*.c", "libzstd/lib/*compress/*.c", "drivers/zstd.c"},
			flags:   []string{"-Ilibzstd/lib", "-DZSTD_DISABLE_ASM"},
		},
	}
}
