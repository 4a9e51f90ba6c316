package subtarget

// HostCore returns the -mcpu name of the core that this program runs on, or of the modelled one that is most like it.
// It returns "" on another architecture.
func HostCore() string {
	const intel = 0x756e6547 // "Genu"
	highest, vendor, _, _ := cpuid(0)
	if highest == 0 {
		return ""
	}
	signature, _, _, _ := cpuid(1)
	_, structured, more, extras := cpuid(min(highest, 7))
	family := signature>>8&0xf + signature>>20&0xff
	// Generations are told apart by what they added, so that new model numbers need no entry.
	avx512, gfni, serialize := structured>>16&1 != 0, more>>8&1 != 0, extras>>14&1 != 0
	switch {
	case vendor != intel && family >= 0x1a:
		return "znver5"
	case vendor != intel && gfni:
		return "znver4"
	case vendor != intel:
		return "znver3"
	case serialize && avx512:
		return "sapphirerapids"
	case serialize:
		return "alderlake"
	case gfni && avx512:
		return "icelake-server"
	case avx512:
		return "skylake-avx512"
	}
	return "skylake"
}
