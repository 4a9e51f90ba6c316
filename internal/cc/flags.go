package cc

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe"
)

// settings is what the flags of a job ask of the optimiser and the back end. All its other flags act through the IR,
// where package attributes honours or refuses them.
type settings struct {
	lathe.Options
	// level is the last -O flag.
	level string
	// needsLLVM says that LLVM's passes must run, so that Lathe only compiles.
	needsLLVM bool
	// stackUsagePath is "" unless a report is wanted.
	stackUsagePath string
	// splitDebugPath is "" unless a .dwo file is wanted.
	splitDebugPath string
}

func newSettings() *settings {
	return &settings{Options: lathe.Options{Optimize: lathe.OptimizeAlways}, level: "-O0"}
}

func refuse(flag string) error {
	return fmt.Errorf("%s is not supported: see docs/cc.md for the flags that are", flag)
}

// These list flags of `clang -cc1`. One that ends in * stands for all that start so.
const (
	// llvmPasses are carried out by passes of LLVM's optimiser.
	llvmPasses = `-fsanitize* -fprofile-instrument* -fprofile-sample-use* -fprofile-remapping-file* -fmemory-profile* -coverage-notes-file*
		-coverage-data-file* -finstrument-function* -fpass-plugin* -fenable-matrix -fobjc-arc -fpseudo-probe-for-profiling -Rpass* -opt-record-file
		-fembed-bitcode=* -fembed-offload-object* -fexperimental-sanitize-metadata* -fveclib=* -mlink-builtin-bitcode -fcuda-is-device`

	// unsupported reach LLVM's back end outside the IR, and Lathe has no counterpart.
	unsupported = `-fbasic-block-sections=* -fbasic-block-address-map -funique-basic-block-section-names -fsplit-machine-functions
		-fpartition-static-data-sections -fseparate-named-sections -fno-unique-section-names -fno-use-init-array -fno-zero-initialized-in-bss
		-femulated-tls -mtls-size=* -fstack-size-section -fexperimental-call-graph-section -fforce-dwarf-frame -ffat-lto-objects
		-mrelax-relocations=no --crel --gsframe -msse2avx -msave-temp-labels -fms-hotpatch -fjmc -fthinlto-index=* -fwhole-program-vtables
		-fsanitize-cfi* -gdwarf64 -gembed-source -debug-info-macro -gpubnames -gcodeview
		-exception-model=sjlj -exception-model=wasm -mllvm
		--compress-debug-sections=zstd -dwarf-version=2 -dwarf-version=3`
)

func listed(list, arg string) bool {
	for flag := range strings.FieldsSeq(list) {
		if start, open := strings.CutSuffix(flag, "*"); flag == arg || open && strings.HasPrefix(arg, start) {
			return true
		}
	}
	return false
}

// spelling returns the driver's name for a flag of its front end.
func spelling(arg, value string) string {
	switch name, setting, _ := strings.Cut(arg, "="); name {
	case "-mllvm":
		return arg + " " + value
	case "-debug-info-macro":
		return "-fdebug-macro"
	case "-dwarf-version":
		return "-gdwarf-" + setting
	case "--compress-debug-sections":
		return "-gz=" + setting
	}
	return arg
}

func readSettings(j job) (*settings, error) {
	s := newSettings()
	if j.has("-split-dwarf-file") && j.has("-fsplit-dwarf-inlining") {
		return nil, refuse("-fsplit-dwarf-inlining")
	}
	for i := 2; i < len(j); i++ {
		arg, value := j[i], j[min(i+1, len(j)-1)]
		if took, err := s.read(arg, value); err != nil {
			return nil, err
		} else if took {
			i++
		} else if listed(unsupported, arg) || strings.HasPrefix(arg, "-fsanitize=") && strings.Contains(arg, "cfi-") {
			return nil, refuse(spelling(arg, value))
		}
		s.needsLLVM = s.needsLLVM || listed(llvmPasses, arg)
	}
	// At -O0 LLVM's passes do only what must be done, such as inlining what is always_inline.
	if s.level == "-O0" {
		s.KeepVariables, s.needsLLVM = true, true
	}
	if s.needsLLVM {
		s.leaveToLLVM()
	}
	return s, nil
}

// leaveToLLVM turns Lathe's optimiser off.
func (s *settings) leaveToLLVM() { s.needsLLVM, s.Optimize = true, lathe.OptimizeNever }

// read takes a flag that Lathe honours, and reports whether the value after it is its own.
func (s *settings) read(arg, value string) (tookValue bool, err error) {
	switch arg {
	case "-D", "-U", "-I", "-o", "-MT", "-include", "-main-file-name", "-dwarf-debug-flags", "-record-command-line":
	case "-stack-usage-file":
		s.stackUsagePath = value
	case "-split-dwarf-file":
		s.SplitDebugName = value
	case "-split-dwarf-output":
		s.splitDebugPath = value
	case "-mllvm":
		syntax, ok := strings.CutPrefix(value, "-x86-asm-syntax=")
		s.IntelSyntax = s.IntelSyntax || syntax == "intel"
		return ok, nil
	case "-triple":
		s.Target.Triple = value
	case "-target-cpu":
		s.Target.CPU = value
	case "-mrelocation-model":
		if value == "static" {
			s.RelocationModel = lathe.Static
		} else if value != "pic" {
			err = refuse("the relocation model " + value)
		}
	default:
		s.readSwitch(arg)
		return false, nil
	}
	return true, err
}

func (s *settings) readSwitch(arg string) {
	switch arg {
	case "-O0", "-O1", "-O2", "-O3", "-Os", "-Oz", "-Og", "-Ofast":
		s.level = arg
	case "-S":
		s.Format = lathe.Assembly
	case "-faddrsig":
		s.AddressSignificance = true
	case "--compress-debug-sections=zlib":
		s.CompressDebug = true
	case "-enable-tlsdesc":
		s.TLSDescriptors = true
	case "-ffunction-sections":
		s.FunctionSections = true
	case "-fdata-sections":
		s.DataSections = true
	}
}

func (s *settings) compileTo(ctx context.Context, path, name string, bitcode []byte) error {
	var usage, split bytes.Buffer
	if s.splitDebugPath != "" {
		s.SplitDebug = &split
	}
	if s.stackUsagePath != "" {
		s.StackUsage = &usage
	}
	s.IntelSyntax = s.IntelSyntax && s.Format == lathe.Assembly
	code, err := compile(ctx, name, bitcode, s.Options)
	if err == nil && s.stackUsagePath != "" {
		err = replace(s.stackUsagePath, usage.Bytes())
	}
	if err == nil && s.splitDebugPath != "" {
		err = replace(s.splitDebugPath, split.Bytes())
	}
	if err != nil {
		return err
	}
	return replace(path, code)
}
