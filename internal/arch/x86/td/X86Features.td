// The features that -mattr names. Each X86Feature NAME gives FeatureNAME and the
// predicate HasNAME.

multiclass X86Feature<string name, list<SubtargetFeature> implies = []> {
  def Feature#NAME : SubtargetFeature<name, implies>;
  def Has#NAME : Predicate<[!cast<SubtargetFeature>("Feature"#NAME)]>;
}

// The base set
defm X87 : X86Feature<"x87">;
defm CMOV : X86Feature<"cmov">;
defm CX8 : X86Feature<"cx8">;
defm CX16 : X86Feature<"cx16", [FeatureCX8]>;
defm "64Bit" : X86Feature<"64bit">;
defm NOPL : X86Feature<"nopl">;
defm LAHFSAHF : X86Feature<"sahf">;
defm FXSR : X86Feature<"fxsr">;
defm MMX : X86Feature<"mmx">;
defm POPCNT : X86Feature<"popcnt">;
defm CRC32 : X86Feature<"crc32">;
defm LZCNT : X86Feature<"lzcnt">;
defm BMI : X86Feature<"bmi">;
defm BMI2 : X86Feature<"bmi2">;
defm TBM : X86Feature<"tbm">;
defm ADX : X86Feature<"adx">;
defm MOVBE : X86Feature<"movbe">;

// SSE
defm SSE1 : X86Feature<"sse">;
defm SSE2 : X86Feature<"sse2", [FeatureSSE1]>;
defm SSE3 : X86Feature<"sse3", [FeatureSSE2]>;
defm SSSE3 : X86Feature<"ssse3", [FeatureSSE3]>;
defm SSE41 : X86Feature<"sse4.1", [FeatureSSSE3]>;
defm SSE42 : X86Feature<"sse4.2", [FeatureSSE41]>;
defm SSE4A : X86Feature<"sse4a", [FeatureSSE3]>;
defm AES : X86Feature<"aes", [FeatureSSE2]>;
defm PCLMUL : X86Feature<"pclmul", [FeatureSSE2]>;
defm SHA : X86Feature<"sha", [FeatureSSE2]>;
defm GFNI : X86Feature<"gfni", [FeatureSSE2]>;
defm KL : X86Feature<"kl", [FeatureSSE2]>;
defm WIDEKL : X86Feature<"widekl", [FeatureKL]>;

// AVX
defm AVX : X86Feature<"avx", [FeatureSSE42]>;
defm AVX2 : X86Feature<"avx2", [FeatureAVX]>;
defm FMA : X86Feature<"fma", [FeatureAVX]>;
defm F16C : X86Feature<"f16c", [FeatureAVX]>;
defm FMA4 : X86Feature<"fma4", [FeatureAVX, FeatureSSE4A]>;
defm XOP : X86Feature<"xop", [FeatureFMA4]>;
defm VAES : X86Feature<"vaes", [FeatureAVX2, FeatureAES]>;
defm VPCLMULQDQ : X86Feature<"vpclmulqdq", [FeatureAVX, FeaturePCLMUL]>;
defm AVXVNNI : X86Feature<"avxvnni", [FeatureAVX2]>;
defm AVXVNNIINT8 : X86Feature<"avxvnniint8", [FeatureAVX2]>;
defm AVXVNNIINT16 : X86Feature<"avxvnniint16", [FeatureAVX2]>;
defm AVXIFMA : X86Feature<"avxifma", [FeatureAVX2]>;
defm AVXNECONVERT : X86Feature<"avxneconvert", [FeatureAVX2]>;
defm SHA512 : X86Feature<"sha512", [FeatureAVX2]>;
defm SM3 : X86Feature<"sm3", [FeatureAVX]>;
defm SM4 : X86Feature<"sm4", [FeatureAVX2]>;

// AVX-512
defm EVEX512 : X86Feature<"evex512">;
defm AVX512 : X86Feature<"avx512f", [FeatureAVX2, FeatureFMA, FeatureF16C]>;
defm VLX : X86Feature<"avx512vl", [FeatureAVX512]>;
defm BWI : X86Feature<"avx512bw", [FeatureAVX512]>;
defm DQI : X86Feature<"avx512dq", [FeatureAVX512]>;
defm CDI : X86Feature<"avx512cd", [FeatureAVX512]>;
defm IFMA : X86Feature<"avx512ifma", [FeatureAVX512]>;
defm VBMI : X86Feature<"avx512vbmi", [FeatureBWI]>;
defm VBMI2 : X86Feature<"avx512vbmi2", [FeatureBWI]>;
defm VNNI : X86Feature<"avx512vnni", [FeatureAVX512]>;
defm BITALG : X86Feature<"avx512bitalg", [FeatureBWI]>;
defm VPOPCNTDQ : X86Feature<"avx512vpopcntdq", [FeatureAVX512]>;
defm BF16 : X86Feature<"avx512bf16", [FeatureBWI]>;
defm FP16 : X86Feature<"avx512fp16", [FeatureBWI]>;
defm VP2INTERSECT : X86Feature<"avx512vp2intersect", [FeatureAVX512]>;
defm AVX10_1 : X86Feature<"avx10.1", [FeatureCDI, FeatureVBMI, FeatureIFMA, FeatureVNNI,
    FeatureBF16, FeatureVPOPCNTDQ, FeatureVBMI2, FeatureBITALG, FeatureFP16, FeatureVLX,
    FeatureDQI]>;
defm AVX10_2 : X86Feature<"avx10.2", [FeatureAVX10_1]>;
defm AVX10_1_512 : X86Feature<"avx10.1-512", [FeatureAVX10_1]>;
defm AVX10_2_512 : X86Feature<"avx10.2-512", [FeatureAVX10_2]>;

// Matrix tiles
defm AMXTILE : X86Feature<"amx-tile">;
defm AMXINT8 : X86Feature<"amx-int8", [FeatureAMXTILE]>;
defm AMXBF16 : X86Feature<"amx-bf16", [FeatureAMXTILE]>;
defm AMXFP16 : X86Feature<"amx-fp16", [FeatureAMXTILE]>;
defm AMXCOMPLEX : X86Feature<"amx-complex", [FeatureAMXTILE]>;
defm AMXFP8 : X86Feature<"amx-fp8", [FeatureAMXTILE]>;
defm AMXMOVRS : X86Feature<"amx-movrs", [FeatureAMXTILE]>;
defm AMXAVX512 : X86Feature<"amx-avx512", [FeatureAMXTILE]>;
defm AMXTF32 : X86Feature<"amx-tf32", [FeatureAMXTILE]>;

// APX
defm EGPR : X86Feature<"egpr">;
defm Push2Pop2 : X86Feature<"push2pop2">;
defm PPX : X86Feature<"ppx">;
defm NDD : X86Feature<"ndd">;
defm CCMP : X86Feature<"ccmp">;
defm NF : X86Feature<"nf">;
defm CF : X86Feature<"cf">;
defm ZU : X86Feature<"zu">;

// State, caches and the system
defm XSAVE : X86Feature<"xsave">;
defm XSAVEOPT : X86Feature<"xsaveopt", [FeatureXSAVE]>;
defm XSAVEC : X86Feature<"xsavec", [FeatureXSAVE]>;
defm XSAVES : X86Feature<"xsaves", [FeatureXSAVE]>;
defm FSGSBase : X86Feature<"fsgsbase">;
defm RDRAND : X86Feature<"rdrnd">;
defm RDSEED : X86Feature<"rdseed">;
defm RDPID : X86Feature<"rdpid">;
defm RDPRU : X86Feature<"rdpru">;
defm RTM : X86Feature<"rtm">;
defm TSXLDTRK : X86Feature<"tsxldtrk">;
defm PKU : X86Feature<"pku">;
defm SHSTK : X86Feature<"shstk">;
defm PRFCHW : X86Feature<"prfchw">;
defm PREFETCHI : X86Feature<"prefetchi">;
defm CLFLUSHOPT : X86Feature<"clflushopt">;
defm CLWB : X86Feature<"clwb">;
defm CLZERO : X86Feature<"clzero">;
defm CLDEMOTE : X86Feature<"cldemote">;
defm WBNOINVD : X86Feature<"wbnoinvd">;
defm INVPCID : X86Feature<"invpcid">;
defm MWAITX : X86Feature<"mwaitx">;
defm WAITPKG : X86Feature<"waitpkg">;
defm MOVDIRI : X86Feature<"movdiri">;
defm MOVDIR64B : X86Feature<"movdir64b">;
defm MOVRS : X86Feature<"movrs">;
defm ENQCMD : X86Feature<"enqcmd">;
defm SERIALIZE : X86Feature<"serialize">;
defm PTWRITE : X86Feature<"ptwrite">;
defm PCONFIG : X86Feature<"pconfig">;
defm SGX : X86Feature<"sgx">;
defm UINTR : X86Feature<"uintr">;
defm USERMSR : X86Feature<"usermsr">;
defm HRESET : X86Feature<"hreset">;
defm LWP : X86Feature<"lwp">;
defm CMPCCXADD : X86Feature<"cmpccxadd">;
defm RAOINT : X86Feature<"raoint">;
defm ERMSB : X86Feature<"ermsb">;
defm FSRM : X86Feature<"fsrm">;

// These two are choices and not instructions. The first keeps the vectoriser to 256 bits. With the second,
// 512-bit values are also split, and passed in pairs of registers.
defm Prefer256Bit : X86Feature<"prefer-256-bit">;
defm Split512Bit : X86Feature<"split-512-bit">;

// With AVX, the VEX forms are selected in place of the SSE ones.
def UseSSE1 : Predicate<[FeatureSSE1], [FeatureAVX]>;
def UseSSE2 : Predicate<[FeatureSSE2], [FeatureAVX]>;
def UseSSE3 : Predicate<[FeatureSSE3], [FeatureAVX]>;
def UseSSSE3 : Predicate<[FeatureSSSE3], [FeatureAVX]>;
def UseSSE41 : Predicate<[FeatureSSE41], [FeatureAVX]>;
def UseSSE42 : Predicate<[FeatureSSE42], [FeatureAVX]>;
def UseAVX : Predicate<[FeatureAVX]>;
def HasAVX1Only : Predicate<[FeatureAVX], [FeatureAVX2]>;

def NoSSSE3 : Predicate<[], [FeatureSSSE3]>;
def NoSSE41 : Predicate<[], [FeatureSSE41]>;
def NoSSE42 : Predicate<[], [FeatureSSE42]>;
def NoAVX : Predicate<[], [FeatureAVX]>;
def NoAVX2 : Predicate<[], [FeatureAVX2]>;
def NoFMA : Predicate<[], [FeatureFMA]>;
def NoBMI : Predicate<[], [FeatureBMI]>;
def NoBMI2 : Predicate<[], [FeatureBMI2]>;
def NoLZCNT : Predicate<[], [FeatureLZCNT]>;
def NoPOPCNT : Predicate<[], [FeaturePOPCNT]>;
