; Results that llc cannot vouch for, because it refuses or miscompiles the operation. The status is the last to fail.
define i32 @main(i32 %argc, ptr %argv) {
  %amount = freeze i192 262
  %least = freeze i64 -9223372036854775808

  %v1 = call bfloat @llvm.copysign(bfloat 0xR00A0, bfloat 0xRBAFF)
  %bits1 = bitcast bfloat %v1 to i16
  %ok1 = icmp eq i16 %bits1, u0x80A0
  %s1 = select i1 %ok1, i32 0, i32 1

  %v2 = call bfloat @llvm.fma(bfloat 0xR3F81, bfloat 0xR3F81, bfloat 0xRBF82)
  %bits2 = bitcast bfloat %v2 to i16
  %ok2 = icmp eq i16 %bits2, u0x3880
  %s2 = select i1 %ok2, i32 %s1, i32 2

  %v3 = fptrunc fp128 0xL00000000000000013FFF010000000000 to bfloat
  %bits3 = bitcast bfloat %v3 to i16
  %ok3 = icmp eq i16 %bits3, u0x3F81
  %s3 = select i1 %ok3, i32 %s2, i32 3

  %v4 = fptrunc fp128 0xL00000000000000003FFF010000000000 to bfloat
  %bits4 = bitcast bfloat %v4 to i16
  %ok4 = icmp eq i16 %bits4, u0x3F80
  %s4 = select i1 %ok4, i32 %s3, i32 4

  %v5 = call half @llvm.powi(half 0xH4000, i32 -5)
  %bits5 = bitcast half %v5 to i16
  %ok5 = icmp eq i16 %bits5, u0x2800
  %s5 = select i1 %ok5, i32 %s4, i32 5

  %v6 = uitofp i200 -1 to fp128
  %bits6 = bitcast fp128 %v6 to i128
  %ok6 = icmp eq i128 %bits6, u0x40C70000000000000000000000000000
  %s6 = select i1 %ok6, i32 %s5, i32 6

  %v7 = uitofp i200 -1 to float
  %bits7 = bitcast float %v7 to i32
  %ok7 = icmp eq i32 %bits7, u0x7F800000
  %s7 = select i1 %ok7, i32 %s6, i32 7

  %v8 = sitofp i200 -85070596800837016778761257844754874369 to float
  %bits8 = bitcast float %v8 to i32
  %ok8 = icmp eq i32 %bits8, u0xFE800001
  %s8 = select i1 %ok8, i32 %s7, i32 8

  %v9 = sitofp i200 -4281743078117879643174857908348485409148239872 to x86_fp80
  %bits9 = bitcast x86_fp80 %v9 to i80
  %ok9 = icmp eq i80 %bits9, u0xC096C000000000000000
  %s9 = select i1 %ok9, i32 %s8, i32 9

  %v10 = call fp128 @llvm.minimum(fp128 0xL00000000000000000000000000000000, fp128 0xL00000000000000008000000000000000)
  %bits10 = bitcast fp128 %v10 to i128
  %ok10 = icmp eq i128 %bits10, u0x80000000000000000000000000000000
  %s10 = select i1 %ok10, i32 %s9, i32 10

  %v11 = call x86_fp80 @llvm.maximum(x86_fp80 0xK80000000000000000000, x86_fp80 0xK00000000000000000000)
  %bits11 = bitcast x86_fp80 %v11 to i80
  %ok11 = icmp eq i80 %bits11, 0
  %s11 = select i1 %ok11, i32 %s10, i32 11

  %v12 = call x86_fp80 @llvm.maximumnum(x86_fp80 0xK7FFFC000000000000000, x86_fp80 0xK3FFF8000000000000000)
  %bits12 = bitcast x86_fp80 %v12 to i80
  %ok12 = icmp eq i80 %bits12, u0x3FFF8000000000000000
  %s12 = select i1 %ok12, i32 %s11, i32 12

  %v13 = call i200 @llvm.fptosi.sat(double -1.0e300)
  %ok13 = icmp eq i200 %v13, u0x80000000000000000000000000000000000000000000000000
  %s13 = select i1 %ok13, i32 %s12, i32 13

  %v14 = fptoui x86_fp80 0xK40C6C000000000000000 to i200
  %ok14 = icmp eq i200 %v14, u0xC0000000000000000000000000000000000000000000000000
  %s14 = select i1 %ok14, i32 %s13, i32 14

  %v15 = call i192 @llvm.fshl(i192 1, i192 -1, i192 %amount)
  %ok15 = icmp eq i192 %v15, u0x7FFFFFFFFFFFFFFFFF
  %s15 = select i1 %ok15, i32 %s14, i32 15

  %v16 = call i64 @llvm.sdiv.fix(i64 -7, i64 512, i32 8)
  %ok16 = icmp eq i64 %v16, -4
  %s16 = select i1 %ok16, i32 %s15, i32 16

  %v17 = call i64 @llvm.objectsize(ptr %argv, i1 false, i1 true, i1 false)
  %ok17 = icmp eq i64 %v17, -1
  %s17 = select i1 %ok17, i32 %s16, i32 17

  %v18 = sdiv exact i64 %least, -9223372036854775808
  %ok18 = icmp eq i64 %v18, 1
  %s18 = select i1 %ok18, i32 %s17, i32 18
  ret i32 %s18
}
