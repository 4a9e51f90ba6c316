package attributes

// class says what a target does about something that the IR can state.
type class uint8

const (
	// harmless is a hint, a fact that the code need not use, or a request of another tool or target.
	// The code means the same without it.
	harmless class = iota
	honoured
	// refused would change the code, and is not implemented.
	refused
)

// classes gives the class on each Target.
type classes [targets]class

// row classes some names alike. They are parted by commas or line breaks. One of the form name=value is for that value
// alone, and comes before the row of the bare name.
type row struct {
	classes
	names string
}

var (
	harmlessEverywhere = classes{harmless, harmless, harmless}
	honouredEverywhere = classes{honoured, honoured, honoured}
	refusedEverywhere  = classes{refused, refused, refused}
	// PTX leaves frames, registers, sections and linking to NVIDIA's assembler.
	honouredOnCPUs = classes{X86: honoured, ARM64: honoured, PTX: harmless}
	refusedOnCPUs  = classes{X86: refused, ARM64: refused, PTX: harmless}
	// The other targets take no notice of these, in LLVM too.
	honouredOnX86   = classes{X86: honoured}
	refusedOnX86    = classes{X86: refused}
	honouredOnARM64 = classes{ARM64: honoured}
	refusedOnARM64  = classes{ARM64: refused}
	honouredOnPTX   = classes{PTX: honoured}
	refusedOnPTX    = classes{PTX: refused}
)

// bodyAttributes say how a function's own code is made. They are harmless on a declaration or a call.
var bodyAttributes = []row{
	{harmlessEverywhere, `coro_elide_safe, coro_only_destroy_when_complete, disable_sanitizer_instrumentation, jumptable
		mustprogress, nocreateundeforpoison, nodivergencesource, noprofile, norecurse, nosanitize_bounds, nosanitize_coverage
		optdebug, optforfuzzing, skipprofile, vscale_range
		sanitize_address, sanitize_alloc_token, sanitize_hwaddress, sanitize_memory, sanitize_numerical_stability
		sanitize_realtime, sanitize_realtime_blocking, sanitize_thread, sanitize_type
		"approx-func-fp-math", "less-precise-fpmad", "no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math"
		"no-trapping-math", "unsafe-fp-math", "reciprocal-estimates", "tune-cpu"
		"no-inline-line-tables", "profile-sample-accurate", "use-sample-profile", "nooutline", "no-realign-stack", "thunk"
		"allow_direct_access_in_hot_patch_function", "no-stack-arg-probe", "stack-protector-buffer-size", "uniform-work-group-size"`},
	{honouredEverywhere, `optnone, optsize, minsize, null_pointer_is_valid, presplitcoroutine, "target-cpu", "target-features"`},
	{honouredOnCPUs, `noimplicitfloat, noredzone, ssp, sspreq, sspstrong, uwtable
		"disable-tail-calls", "frame-pointer", "no-jump-tables", "probe-stack", "stack-probe-size", "stackrealign", "warn-stack-size"`},
	{classes{X86: honoured, ARM64: honoured, PTX: refused}, `naked`},
	{honouredOnPTX, `"denormal-fp-math", "denormal-fp-math-f32"
		"nvvm.blocksareclusters", "nvvm.cluster_dim", "nvvm.maxclusterrank", "nvvm.maxnreg", "nvvm.maxntid", "nvvm.minctasm", "nvvm.reqntid"`},

	{harmlessEverywhere, `"patchable-function"=none, "patchable-function-entry"=0, "patchable-function-prefix"=0
		"function-instrument"=xray-never, "xray-instruction-threshold"=none, "fentry-call"=false, "split-stack"=false
		"instrument-function-entry"=, "instrument-function-exit"=, "instrument-function-entry-inlined"=, "instrument-function-exit-inlined"=
		"use-soft-float"=false, "zero-call-used-regs"=skip, "no_caller_saved_registers"=false, "loader-replaceable"=false
		"sign-return-address"=none, "branch-target-enforcement"=false, "sign-return-address-key"=a_key`},
	{honouredOnX86, `"min-legal-vector-width", "prefer-vector-width"`},
	{honouredOnARM64, `"sign-return-address", "branch-target-enforcement", "guarded-control-stack"`},
	{refusedEverywhere, `"instrument-function-entry", "instrument-function-exit", "instrument-function-exit-inlined"`},
	{classes{X86: honoured, ARM64: refused, PTX: refused}, `"instrument-function-entry-inlined"`},
	{classes{X86: honoured, ARM64: refused}, `"fentry-call", "patchable-function-entry", "patchable-function-prefix", "zero-call-used-regs"`},
	{refusedOnCPUs, `hybrid_patchable, safestack, shadowcallstack, speculative_load_hardening
		"patchable-function", "function-instrument"
		"xray-instruction-threshold", "split-stack", "use-soft-float"
		"loader-replaceable", "marked_for_windows_hot_patching"`},
	{refusedOnX86, `fn_ret_thunk_extern, "no_caller_saved_registers", "indirect-tls-seg-refs"`},
	{refusedOnARM64, `sanitize_memtag, "sign-return-address-key", "branch-protection-pauth-lr"
		"ptrauth-returns", "ptrauth-auth-traps", "ptrauth-indirect-gotos", "aarch64-jump-table-hardening"
		"aarch64_pstate_sm_body", "aarch64_new_za", "aarch64_new_zt0"`},
}

// callAttributes bind the callers too, so they count on a definition, on a call, and on a declaration that is called.
var callAttributes = []row{
	{harmlessEverywhere, `allockind, allocsize, builtin, inlinehint, memory, nocallback, nofree, nomerge, noreturn, nosync
		speculatable, willreturn, "alloc-family", "alloc-variant-zeroed", "modular-format", "vector-function-abi-variant", "guard_nocf"`},
	{honouredEverywhere, `alwaysinline, noinline, convergent, noduplicate, nobuiltin, strictfp, "no-builtins", "dontcall-error"`},
	{honouredOnCPUs, `"dontcall-warn", alignstack, cold, hot, nonlazybind, nounwind, returns_twice, "trap-func-name"`},
	{honouredOnX86, `nocf_check, "no_callee_saved_registers"`},
	{refusedEverywhere, `preallocated`},
	{refusedOnARM64, `"aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible", "aarch64_za_state_agnostic"
		"aarch64_in_za", "aarch64_out_za", "aarch64_inout_za", "aarch64_preserves_za"
		"aarch64_in_zt0", "aarch64_out_zt0", "aarch64_inout_zt0", "aarch64_preserves_zt0"`},
}

// valueAttributes stand on a parameter, an argument or a result.
var valueAttributes = []row{
	{harmlessEverywhere, `allocalign, allocptr, byref, captures, dead_on_return, dead_on_unwind, dereferenceable
		dereferenceable_or_null, immarg, initializes, inreg, noalias, noext, nofpclass, nofree, nonnull, noundef, range
		readnone, readonly, returned, writable, writeonly`},
	{honouredEverywhere, `align, alignstack, byval, elementtype, signext, zeroext`},
	{honouredOnCPUs, `nest, sret`},
	{honouredOnPTX, `"nvvm.grid_constant"`},
	{refusedEverywhere, `inalloca, preallocated, swiftasync, swifterror, swiftself`},
}

var variableAttributes = []row{
	{honouredOnCPUs, `"bss-section", "data-section", "relro-section", "rodata-section"`},
	{harmlessEverywhere, `"toc-data"`},
}

// attachments are the kinds of metadata on instructions and globals.
var attachments = []row{
	{harmlessEverywhere, `tbaa, tbaa.struct, alias.scope, noalias, noalias.addrspace, fpmath, range, nonnull, align, noundef
		dereferenceable, dereferenceable_or_null, invariant.load, invariant.group, nofree, captures, nontemporal, mmra
		prof, unpredictable, irr_loop, make.implicit, llvm.loop, llvm.access.group, llvm.mem.parallel_loop_access
		type, vcall_visibility, callees, callee_type, callback, memprof, callsite, alloc_token, annotation, nosanitize
		llvm.preserve.access.index, DIAssignID, coro.outside.frame, implicit.ref, srcloc, heapallocsite`},
	{honouredOnCPUs, `dbg, section_prefix, absolute_symbol, associated, exclude`},
	{classes{X86: honoured, ARM64: honoured, PTX: refused}, `func_sanitize`},
	{honouredOnPTX, `callalign`},
	{refusedEverywhere, `kcfi_type, pcsections`},
}

var moduleFlags = []row{
	{harmlessEverywhere, `Debug Info Version, DWARF64, debug-info-assignment-tracking, wchar_size, min_enum_size
		PIC Level, SemanticInterposition, direct-access-external-data, uwtable, frame-pointer, MaxTLSAlign, NumRegisterParameters
		SkipRaxSetup, CG Profile, ProfileSummary, CSProfileSummary, EnableSplitLTOUnit, ThinLTO, UnifiedLTO, Virtual Function Elim
		Cross-DSO CFI, CFI Canonical Jump Tables, cfi-normalize-integers, kcfi-offset, kcfi-arity, indirect_branch_cs_prefix
		function_return_thunk_extern, nosanitize_address, openmp, openmp-device, target-abi, float-abi, SDK Version, CodeViewGHash`},
	{honouredOnCPUs, `Dwarf Version, Code Model, Large Data Threshold, PIE Level, RtLibUseGOT, stack-protector-guard=`},
	{honouredOnX86, `cf-protection-branch, cf-protection-return`},
	{classes{X86: honoured, ARM64: refused}, `stack-protector-guard=tls`},
	{classes{X86: refused, ARM64: honoured}, `stack-protector-guard=global`},
	{honouredOnPTX, `nvvm-reflect-ftz, nvvm-reflect-prec-sqrt`},

	{harmlessEverywhere, `CodeView=0, cfguard=0, ehcontguard=0, ms-kernel=0, import-call-optimization=0, winx64-eh-unwindv2=0
		branch-target-enforcement=0, sign-return-address=0, sign-return-address-all=0, sign-return-address-with-bkey=0
		branch-protection-pauth-lr=0, guarded-control-stack=0, ptrauth-elf-got=0, ptrauth-sign-personality=0`},
	{refusedOnCPUs, `kcfi, override-stack-alignment, stack-protector-guard, stack-protector-guard-reg, stack-protector-guard-offset
		stack-protector-guard-symbol, CodeView, cfguard, ehcontguard, ms-kernel, import-call-optimization, winx64-eh-unwindv2
		Objective-C Image Info Section`},
	{honouredOnARM64, `branch-target-enforcement, sign-return-address, sign-return-address-all, guarded-control-stack`},
	{refusedOnARM64, `sign-return-address-with-bkey
		branch-protection-pauth-lr, ptrauth-elf-got, ptrauth-sign-personality
		aarch64-elf-pauthabi-platform, aarch64-elf-pauthabi-version`},
}

// namedMetadata counts only if it lists a node.
var namedMetadata = []row{
	{harmlessEverywhere, `llvm.ident, llvm.commandline, llvm.stats, llvm.errno.tbaa, llvm.embedded.objects, nvvmir.version`},
	{honouredEverywhere, `llvm.module.flags`},
	{honouredOnCPUs, `llvm.dbg.cu, llvm.dependent-libraries`},
	{honouredOnPTX, `nvvm.annotations`},
	{refusedOnCPUs, `llvm.linker.options, llvm.pseudo_probe_desc`},
}

// annotations are the keys in !nvvm.annotations.
var annotations = []row{
	{honouredOnPTX, `kernel, managed, grid_constant, maxnreg, minctasm, maxclusterrank, cluster_max_blocks
		maxntidx, maxntidy, maxntidz, reqntidx, reqntidy, reqntidz, cluster_dim_x, cluster_dim_y, cluster_dim_z`},
	{refusedOnPTX, `align, texture, surface, sampler, rdoimage, wroimage, rdwrimage`},
}

// onWindows gives the entries whose class is another there.
func onWindows() map[string]class {
	return map[string]class{
		"llvm.linker.options": honoured, "llvm.dependent-libraries": refused, `"no-stack-arg-probe"`: honoured,
		"stack-protector-guard=global": honoured, "stack-protector-guard=tls": refused,
	}
}
