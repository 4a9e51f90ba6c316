// The processors that -mcpu knows. Each lists only the features that this description has.

multiclass Processors<list<string> names, list<SubtargetFeature> features> {
  foreach name = names in def : Processor<name, features>;
}

defvar Armv82 = [FeatureV8_2, FeatureCrypto, FeatureFP16, FeatureDotProd, FeatureRCPC];
defvar Armv9 = [FeatureV9, FeatureFP16FML, FeatureBF16, FeatureI8MM];
defvar Apple = [FeatureCrypto, FeatureSHA3, FeatureFP16FML];

defm : Processors<["generic"], [FeatureV8]>;
defm : Processors<["cortex-a34", "cortex-a35", "cortex-a53", "cortex-a57", "cortex-a72", "cortex-a73"],
                  [FeatureV8, FeatureCRC, FeatureCrypto]>;
defm : Processors<["cortex-a55", "cortex-a65", "cortex-a65ae", "cortex-a75", "cortex-a76", "cortex-a76ae", "cortex-a77",
                   "cortex-a78", "cortex-a78ae", "cortex-a78c", "cortex-x1", "cortex-x1c", "neoverse-e1", "neoverse-n1"], Armv82>;
defm : Processors<["cortex-a510", "cortex-a710", "cortex-a715", "cortex-x2", "cortex-x3", "neoverse-n2", "cobalt-100"], Armv9>;
defm : Processors<["cortex-a520", "cortex-a520ae", "cortex-a720", "cortex-a720ae", "cortex-a725", "cortex-x4", "cortex-x925"],
                  [FeatureV9_2, FeatureFP16FML]>;
defm : Processors<["neoverse-v1", "neoverse-512tvb"],
                  [FeatureV8_4, FeatureCrypto, FeatureSHA3, FeatureSM4, FeatureFP16FML, FeatureBF16, FeatureI8MM, FeatureRand]>;
defm : Processors<["neoverse-v2", "grace"], !listconcat(Armv9, [FeatureRand])>;
defm : Processors<["neoverse-n3", "neoverse-v3", "neoverse-v3ae"], [FeatureV9_2, FeatureFP16FML, FeatureRand]>;
defm : Processors<["ampere1", "ampere1a"], [FeatureV8_6, FeatureCrypto, FeatureSHA3, FeatureFP16, FeatureRand]>;

defm : Processors<["apple-a7", "apple-a8", "apple-a9", "cyclone"], [FeatureV8, FeatureCrypto]>;
defm : Processors<["apple-a10"], [FeatureV8, FeatureCrypto, FeatureCRC, FeatureRDM]>;
defm : Processors<["apple-a11"], [FeatureV8_2, FeatureCrypto, FeatureFP16]>;
defm : Processors<["apple-a12"], [FeatureV8_3, FeatureCrypto, FeatureFP16]>;
defm : Processors<["apple-a13"], !listconcat(Apple, [FeatureV8_4])>;
defm : Processors<["apple-a14", "apple-m1"], !listconcat(Apple, [FeatureV8_4, FeatureFPToInt])>;
defm : Processors<["apple-a15", "apple-a16", "apple-a17", "apple-m2", "apple-m3"], !listconcat(Apple, [FeatureV8_6])>;
defm : Processors<["apple-a18", "apple-a19", "apple-m4", "apple-m5"], !listconcat(Apple, [FeatureV8_7])>;
