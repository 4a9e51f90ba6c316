package loader

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/link"
)

// SystemLibraries returns the libraries that C, C++ and Rust compilers link by default, in the order to
// search them. It leaves out those that the imports' names show no need of, which a system may lack.
func SystemLibraries(imports []*link.Import) []string {
	libraries := append([]string{CLibrary}, otherLibraries()...)
	for _, i := range imports {
		if library := runtimeOf(i.Name); library != "" && !i.Weak && !slices.Contains(libraries, library) {
			libraries = append(libraries, library)
		}
	}
	return libraries
}

// runtimeOf returns the compiler's run-time library whose names look like this one, or "".
func runtimeOf(name string) string {
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	switch {
	case startsWith("__cxa_atexit", "__cxa_finalize", "__cxa_at_quick_exit", "__cxa_thread_atexit_impl"):
		return ""
	case startsWith("_ZGVb", "_ZGVc", "_ZGVd", "_ZGVe", "_ZGVn", "_ZGVs"): // a capital there makes it C++'s guard variable
		return vectorMathsLibrary
	case startsWith("_Z", "__cxa_", "__gxx_", "__dynamic_cast", "__once_proxy"):
		return cxxLibrary
	case startsWith("pthread_"):
		return threadsLibrary
	case startsWith("__atomic_"):
		return atomicsLibrary
	case startsWith("_Unwind_", "__gcc_personality", "__fix", "__float", "__clear_cache", "__emutls_", "__register_frame", "__deregister_frame"),
		startsWith("__") && (strings.HasSuffix(name, "2") || strings.HasSuffix(name, "3") || strings.HasSuffix(name, "i4")):
		// Most of its arithmetic ends in the number of operands, as __divti3 does.
		return arithmeticLibrary
	}
	return ""
}
