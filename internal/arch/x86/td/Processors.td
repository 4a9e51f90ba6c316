// The processors that -mcpu names, each as what it adds to a smaller one.

class Adds<string name, Processor base, list<SubtargetFeature> more = []>
    : Processor<name, !listconcat(base.Features, more)>;

def ProcX8664 : Processor<"x86-64", [FeatureX87, FeatureCMOV, FeatureCX8, Feature64Bit, FeatureNOPL,
    FeatureFXSR, FeatureMMX, FeatureSSE2]>;
def ProcK8 : Adds<"k8", ProcX8664, [FeaturePRFCHW]>;
def : Adds<"athlon64", ProcK8>;
def : Adds<"athlon-fx", ProcK8>;
def : Adds<"opteron", ProcK8>;
def ProcNocona : Adds<"nocona", ProcX8664, [FeatureCX16, FeatureSSE3]>;
def ProcK8Sse3 : Adds<"k8-sse3", ProcK8, [FeatureSSE3]>;
def : Adds<"athlon64-sse3", ProcK8Sse3>;
def : Adds<"opteron-sse3", ProcK8Sse3>;
def ProcCore2 : Adds<"core2", ProcNocona, [FeatureLAHFSAHF, FeatureSSSE3]>;
def ProcPenryn : Adds<"penryn", ProcCore2, [FeatureSSE41]>;
def ProcBonnell : Adds<"bonnell", ProcCore2, [FeatureMOVBE]>;
def : Adds<"atom", ProcBonnell>;
def ProcAmdfam10 : Adds<"amdfam10", ProcNocona, [FeatureLAHFSAHF, FeaturePOPCNT, FeatureLZCNT,
    FeatureSSE4A, FeaturePRFCHW]>;
def : Adds<"barcelona", ProcAmdfam10>;
def ProcX8664V2 : Adds<"x86-64-v2", ProcPenryn, [FeaturePOPCNT, FeatureCRC32, FeatureSSE42]>;
def : Adds<"nehalem", ProcX8664V2>;
def : Adds<"corei7", ProcX8664V2>;
def ProcBtver1 : Adds<"btver1", ProcAmdfam10, [FeatureSSSE3]>;
def ProcWestmere : Adds<"westmere", ProcX8664V2, [FeaturePCLMUL]>;
def ProcSilvermont : Adds<"silvermont", ProcWestmere, [FeatureMOVBE, FeatureRDRAND, FeaturePRFCHW]>;
def : Adds<"slm", ProcSilvermont>;
def ProcSandybridge : Adds<"sandybridge", ProcWestmere, [FeatureAVX, FeatureXSAVEOPT]>;
def : Adds<"corei7-avx", ProcSandybridge>;
def ProcIvybridge : Adds<"ivybridge", ProcSandybridge, [FeatureF16C, FeatureFSGSBase,
    FeatureRDRAND]>;
def : Adds<"core-avx-i", ProcIvybridge>;
def ProcX8664V3 : Adds<"x86-64-v3", ProcX8664V2, [FeatureLZCNT, FeatureBMI, FeatureBMI2,
    FeatureMOVBE, FeatureAVX2, FeatureFMA, FeatureF16C, FeatureXSAVE]>;
def ProcBdver1 : Adds<"bdver1", ProcWestmere, [FeatureLZCNT, FeatureAES, FeatureXOP, FeatureXSAVE,
    FeaturePRFCHW, FeatureLWP]>;
def ProcBtver2 : Adds<"btver2", ProcSandybridge, [FeatureLZCNT, FeatureBMI, FeatureMOVBE,
    FeatureSSE4A, FeatureAES, FeatureF16C, FeaturePRFCHW]>;
def ProcGoldmont : Adds<"goldmont", ProcSilvermont, [FeatureAES, FeatureSHA, FeatureXSAVEOPT,
    FeatureXSAVEC, FeatureXSAVES, FeatureFSGSBase, FeatureRDSEED, FeatureCLFLUSHOPT]>;
def ProcX8664V4 : Adds<"x86-64-v4", ProcX8664V3, [FeatureVLX, FeatureBWI, FeatureDQI, FeatureCDI]>;
def ProcHaswell : Adds<"haswell", ProcX8664V3, [FeaturePCLMUL, FeatureXSAVEOPT, FeatureFSGSBase,
    FeatureRDRAND, FeatureINVPCID]>;
def : Adds<"core-avx2", ProcHaswell>;
def ProcBdver2 : Adds<"bdver2", ProcBdver1, [FeatureBMI, FeatureTBM, FeatureFMA, FeatureF16C]>;
def ProcGoldmontPlus : Adds<"goldmont-plus", ProcGoldmont, [FeatureRDPID, FeaturePTWRITE,
    FeatureSGX]>;
def ProcBdver3 : Adds<"bdver3", ProcBdver2, [FeatureXSAVEOPT, FeatureFSGSBase]>;
def ProcBroadwell : Adds<"broadwell", ProcHaswell, [FeatureADX, FeatureRDSEED, FeaturePRFCHW]>;
def ProcTremont : Adds<"tremont", ProcGoldmontPlus, [FeatureGFNI, FeatureCLWB]>;
def ProcKnl : Adds<"knl", ProcBroadwell, [FeatureAES, FeatureCDI]>;
def ProcKnm : Adds<"knm", ProcKnl, [FeatureVPOPCNTDQ]>;
def ProcBdver4 : Adds<"bdver4", ProcBdver3, [FeatureBMI2, FeatureMOVBE, FeatureAVX2, FeatureRDRAND,
    FeatureMWAITX]>;
def ProcSkylake : Adds<"skylake", ProcBroadwell, [FeatureAES, FeatureXSAVEC, FeatureXSAVES,
    FeatureCLFLUSHOPT, FeatureSGX]>;
def ProcZnver1 : Adds<"znver1", ProcGoldmont, [FeatureLZCNT, FeatureBMI, FeatureBMI2, FeatureADX,
    FeatureSSE4A, FeatureAVX2, FeatureFMA, FeatureF16C, FeatureCLZERO, FeatureMWAITX]>;
def ProcSkylakeAvx512 : Adds<"skylake-avx512", ProcKnl, [FeatureVLX, FeatureBWI, FeatureDQI,
    FeatureXSAVEC, FeatureXSAVES, FeaturePKU, FeatureCLFLUSHOPT, FeatureCLWB]>;
def : Adds<"skx", ProcSkylakeAvx512>;
def ProcZnver2 : Adds<"znver2", ProcZnver1, [FeatureRDPID, FeatureRDPRU, FeatureCLWB,
    FeatureWBNOINVD]>;
def ProcCascadelake : Adds<"cascadelake", ProcSkylakeAvx512, [FeatureVNNI]>;
def ProcCooperlake : Adds<"cooperlake", ProcCascadelake, [FeatureBF16]>;
def ProcCannonlake : Adds<"cannonlake", ProcSkylake, [FeatureSHA, FeatureVLX, FeatureDQI,
    FeatureCDI, FeatureIFMA, FeatureVBMI, FeaturePKU]>;
def ProcZnver3 : Adds<"znver3", ProcZnver2, [FeatureVAES, FeatureVPCLMULQDQ, FeaturePKU,
    FeatureINVPCID]>;
def ProcRocketlake : Adds<"rocketlake", ProcKnm, [FeatureSHA, FeatureGFNI, FeatureVAES,
    FeatureVPCLMULQDQ, FeatureVLX, FeatureDQI, FeatureIFMA, FeatureVBMI, FeatureVBMI2, FeatureVNNI,
    FeatureBITALG, FeatureXSAVEC, FeatureXSAVES, FeatureRDPID, FeaturePKU, FeatureCLFLUSHOPT]>;
def ProcIcelakeClient : Adds<"icelake-client", ProcRocketlake, [FeatureSGX]>;
def ProcAlderlake : Adds<"alderlake", ProcSkylake, [FeatureSHA, FeatureGFNI, FeatureWIDEKL,
    FeatureVAES, FeatureVPCLMULQDQ, FeatureAVXVNNI, FeatureRDPID, FeaturePKU, FeatureSHSTK,
    FeatureCLWB, FeatureWAITPKG, FeatureMOVDIRI, FeatureMOVDIR64B, FeatureSERIALIZE, FeaturePTWRITE,
    FeaturePCONFIG, FeatureHRESET]>;
def : Adds<"raptorlake", ProcAlderlake>;
def : Adds<"meteorlake", ProcAlderlake>;
def : Adds<"gracemont", ProcAlderlake>;
def ProcIcelakeServer : Adds<"icelake-server", ProcIcelakeClient, [FeatureCLWB, FeatureWBNOINVD,
    FeaturePCONFIG]>;
def ProcTigerlake : Adds<"tigerlake", ProcIcelakeClient, [FeatureWIDEKL, FeatureVP2INTERSECT,
    FeatureSHSTK, FeatureCLWB, FeatureMOVDIRI, FeatureMOVDIR64B]>;
def ProcArrowlake : Adds<"arrowlake", ProcAlderlake, [FeatureAVXVNNIINT8, FeatureAVXIFMA,
    FeatureAVXNECONVERT, FeatureENQCMD, FeatureUINTR, FeatureCMPCCXADD]>;
def ProcZnver4 : Adds<"znver4", ProcRocketlake, [FeatureSSE4A, FeatureBF16, FeatureRDPRU,
    FeatureSHSTK, FeatureCLWB, FeatureCLZERO, FeatureWBNOINVD, FeatureMWAITX]>;
def ProcSierraforest : Adds<"sierraforest", ProcArrowlake, [FeatureCLDEMOTE]>;
def : Adds<"grandridge", ProcSierraforest>;
def ProcPantherlake : Adds<"pantherlake", ProcSkylake, [FeatureSHA, FeatureGFNI, FeatureVAES,
    FeatureVPCLMULQDQ, FeatureAVXVNNI, FeatureAVXVNNIINT8, FeatureAVXVNNIINT16, FeatureAVXIFMA,
    FeatureAVXNECONVERT, FeatureSHA512, FeatureSM3, FeatureSM4, FeatureRDPID, FeaturePKU,
    FeatureSHSTK, FeatureCLWB, FeatureWAITPKG, FeatureMOVDIRI, FeatureMOVDIR64B, FeatureENQCMD,
    FeatureSERIALIZE, FeaturePTWRITE, FeaturePCONFIG, FeatureUINTR, FeatureHRESET,
    FeatureCMPCCXADD]>;
def : Adds<"wildcatlake", ProcPantherlake>;
def ProcArrowlakeS : Adds<"arrowlake-s", ProcPantherlake, [FeatureWIDEKL]>;
def : Adds<"lunarlake", ProcArrowlakeS>;
def ProcClearwaterforest : Adds<"clearwaterforest", ProcPantherlake, [FeaturePREFETCHI,
    FeatureCLDEMOTE, FeatureUSERMSR]>;
def ProcZnver5 : Adds<"znver5", ProcZnver4, [FeatureAVXVNNI, FeatureVP2INTERSECT, FeaturePREFETCHI,
    FeatureMOVDIRI, FeatureMOVDIR64B]>;
def ProcSapphirerapids : Adds<"sapphirerapids", ProcIcelakeServer, [FeatureAVXVNNI, FeatureBF16,
    FeatureFP16, FeatureAMXINT8, FeatureAMXBF16, FeatureTSXLDTRK, FeatureSHSTK, FeatureCLDEMOTE,
    FeatureWAITPKG, FeatureMOVDIRI, FeatureMOVDIR64B, FeatureENQCMD, FeatureSERIALIZE,
    FeaturePTWRITE, FeatureUINTR]>;
def : Adds<"emeraldrapids", ProcSapphirerapids>;
def ProcGraniterapids : Adds<"graniterapids", ProcSapphirerapids, [FeatureAMXFP16,
    FeaturePREFETCHI]>;
def ProcGraniterapidsD : Adds<"graniterapids-d", ProcGraniterapids, [FeatureAMXCOMPLEX]>;
def ProcNovalake : Adds<"novalake", ProcPantherlake, [FeatureAVX10_2, FeatureEGPR, FeaturePush2Pop2,
    FeaturePPX, FeatureNDD, FeatureCCMP, FeatureNF, FeatureZU, FeaturePREFETCHI, FeatureMOVRS]>;
def ProcDiamondrapids : Adds<"diamondrapids", ProcGraniterapidsD, [FeatureAVXVNNIINT8,
    FeatureAVXVNNIINT16, FeatureAVXIFMA, FeatureAVXNECONVERT, FeatureSHA512, FeatureSM3, FeatureSM4,
    FeatureAVX10_2, FeatureAMXFP8, FeatureAMXMOVRS, FeatureAMXAVX512, FeatureAMXTF32, FeatureEGPR,
    FeaturePush2Pop2, FeaturePPX, FeatureNDD, FeatureCCMP, FeatureNF, FeatureZU, FeatureMOVRS,
    FeatureCMPCCXADD]>;
def : Adds<"generic", ProcX8664>;
