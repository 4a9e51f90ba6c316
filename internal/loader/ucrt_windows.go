package loader

// The Universal C Runtime's DLL has less than C's headers promise. A compiler's driver links the rest from static
// libraries, and this file stands in for those.

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lathe-ir/lathe/internal/builtins"
	"github.com/lathe-ir/lathe/internal/loader/foreign"
)

// underscored lists the functions that the DLL has with an underscore before their usual names.
const underscored = `access chdir chmod close creat dup dup2 fdopen fileno getcwd getpid hypotf isatty lseek memccpy mkdir open pclose popen
	putenv read rmdir setmode strdup stricmp strnicmp tzset umask unlink wcsdup write`

// SystemName returns what the system's libraries call a symbol, or "" if theirs would be the wrong one.
func SystemName(name string) string {
	switch name {
	case "_setjmp", "_setjmpex":
		return "__intrinsic" + name
	case "__mingw_strtod", "__mingw_strtof":
		return strings.TrimPrefix(name, "__mingw_")
	case "strcasecmp":
		return "_stricmp"
	case "strncasecmp":
		return "_strnicmp"
	}
	if slices.Contains(strings.Fields(underscored), name) {
		return "_" + name
	} else if takesLongDouble(name) || returnsQuad(name) {
		return ""
	}
	return name
}

// returnsQuad reports whether a function of libgcc gives an fp128. It does so in memory, and LLVM's convention is a register.
func returnsQuad(name string) bool {
	return strings.HasPrefix(name, "__") && (strings.HasSuffix(name, "tf3") || strings.HasSuffix(name, "itf") || strings.HasSuffix(name, "ftf2") || name == "__powitf2")
}

// takesLongDouble reports whether the DLL has a function for long double of that name. There the type is double,
// and for MinGW and the legaliser it is x86_fp80.
func takesLongDouble(name string) bool {
	if name == "strtold" || name == "wcstold" || strings.HasPrefix(name, "nexttoward") {
		return true
	}
	base, ends := strings.CutSuffix(name, "l")
	c, err := foreign.System(CLibrary)
	return ends && err == nil && c.Lookup(name) != 0 && c.Lookup(base) != 0 && c.Lookup(base+"f") != 0
}

var (
	//go:embed runtime/probe_windows.ll
	stackProbe string
	//go:embed runtime/static_windows.ll
	staticParts string
)

// Builtin is builtins.Source for this machine.
func Builtin(name string) string {
	if name == "___chkstk_ms" || name == "__chkstk" {
		return stackProbe
	}
	if text := builtins.Source(name); text != "" {
		return builtins.WithWideValuesByAddress(text)
	}
	return ""
}

// staticSource is builtins.Source for the static libraries.
func staticSource(name string) string {
	switch name {
	case "__stack_chk_guard", "__security_cookie", "__stack_chk_fail", "fabsf", "ldexpf", "frexpf", "sincos", "sincosf":
		return staticParts
	}
	if strings.HasSuffix(name, "printf") || strings.HasSuffix(name, "scanf") {
		return formattedIO(name)
	}
	return ""
}

var formattedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:__mingw_|__ms_)?(v?)(f?|sn?)(printf|scanf)$`) })

// formattedIO returns a function of the families of printf and scanf, or "". The DLL has only one of each for
// streams, and one for strings.
func formattedIO(name string) string {
	parts := formattedName().FindStringSubmatch(name)
	if parts == nil {
		return ""
	}
	takesList, medium, family := parts[1] != "", parts[2], parts[3]
	// The options ask for C's snprintf and C's rounding, and not those of the old library.
	options, standardStream := 0x22, 1
	if family == "scanf" {
		options, standardStream = 0, 0
	}
	params, setUp, common, types, destination := "ptr %to, ", "", "vf", "ptr", "ptr %to"
	switch medium {
	case "":
		params, setUp = "", fmt.Sprintf("%%to = call ptr @__acrt_iob_func(i32 %d)\n", standardStream)
	case "s":
		common, types, destination = "vs", "ptr, i64", "ptr %to, i64 -1"
	case "sn":
		params, common, types, destination = "ptr %to, i64 %size, ", "vs", "ptr, i64", "ptr %to, i64 %size"
	}
	rest := "ptr %list"
	if !takesList {
		rest, setUp = "...", setUp+"%start = alloca ptr\ncall void @llvm.va_start(ptr %start)\n%list = load ptr, ptr %start\n"
	}
	return fmt.Sprintf(`
declare ptr @__acrt_iob_func(i32)
declare i32 @__stdio_common_%[1]s(i64, %[2]s, ptr, ptr, ptr)
define weak hidden i32 @%[3]s(%[4]sptr %%format, %[5]s) {
  %[6]s
  %%count = call i32 @__stdio_common_%[1]s(i64 %[7]d, %[8]s, ptr %%format, ptr null, ptr %%list)
  ret i32 %%count
}`, common+family, types, name, params, rest, setUp, options, destination)
}
