// Features, by the names that LLVM gives them.

class Feature<string name, list<SubtargetFeature> implies = []> : SubtargetFeature<name, implies>;

def FeatureFP       : Feature<"fp-armv8">;
def FeatureNEON     : Feature<"neon", [FeatureFP]>;
def FeatureCRC      : Feature<"crc">;
def FeatureAES      : Feature<"aes", [FeatureNEON]>;
def FeatureSHA2     : Feature<"sha2", [FeatureNEON]>;
def FeatureSHA3     : Feature<"sha3", [FeatureSHA2]>;
def FeatureSM4      : Feature<"sm4", [FeatureNEON]>;
def FeatureCrypto   : Feature<"crypto", [FeatureAES, FeatureSHA2]>;
def FeatureLSE      : Feature<"lse">;
def FeatureRDM      : Feature<"rdm", [FeatureNEON]>;
def FeatureRCPC     : Feature<"rcpc">;
def FeatureRCPCImmo : Feature<"rcpc-immo", [FeatureRCPC]>;
def FeatureDotProd  : Feature<"dotprod", [FeatureNEON]>;
def FeatureFP16     : Feature<"fullfp16", [FeatureFP]>;
def FeatureFP16FML  : Feature<"fp16fml", [FeatureFP16, FeatureNEON]>;
def FeatureBF16     : Feature<"bf16", [FeatureNEON]>;
def FeatureI8MM     : Feature<"i8mm", [FeatureNEON]>;
def FeatureComplex  : Feature<"complxnum", [FeatureNEON]>;
def FeatureJSConv   : Feature<"jsconv", [FeatureFP]>;
def FeatureFPToInt  : Feature<"fptoint", [FeatureFP]>;
def FeaturePAuth    : Feature<"pauth">;
def FeatureBTI      : Feature<"bti">;
def FeatureMTE      : Feature<"mte">;
def FeatureRand     : Feature<"rand">;

// These choose what code is made, and add no instruction.
def FeatureOutlineAtomics : Feature<"outline-atomics">;
def FeatureReserveX18     : Feature<"reserve-x18">;
def FeatureReserveX28     : Feature<"reserve-x28">;

def FeatureV8   : Feature<"v8a", [FeatureNEON]>;
def FeatureV8_1 : Feature<"v8.1a", [FeatureV8, FeatureCRC, FeatureLSE, FeatureRDM]>;
def FeatureV8_2 : Feature<"v8.2a", [FeatureV8_1]>;
def FeatureV8_3 : Feature<"v8.3a", [FeatureV8_2, FeatureRCPC, FeaturePAuth, FeatureComplex, FeatureJSConv]>;
def FeatureV8_4 : Feature<"v8.4a", [FeatureV8_3, FeatureDotProd, FeatureRCPCImmo]>;
def FeatureV8_5 : Feature<"v8.5a", [FeatureV8_4, FeatureBTI, FeatureFPToInt]>;
def FeatureV8_6 : Feature<"v8.6a", [FeatureV8_5, FeatureBF16, FeatureI8MM]>;
def FeatureV8_7 : Feature<"v8.7a", [FeatureV8_6]>;
def FeatureV9   : Feature<"v9a", [FeatureV8_5]>;
def FeatureV9_1 : Feature<"v9.1a", [FeatureV9, FeatureV8_6]>;
def FeatureV9_2 : Feature<"v9.2a", [FeatureV9_1, FeatureV8_7]>;

class Needs<SubtargetFeature feature> : Requires<[Predicate<[feature]>]>;
def HasFP16 : Predicate<[FeatureFP16]>;
