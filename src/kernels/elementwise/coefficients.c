/* Written by scripts/fit-coefficients.py. Polynomials start at their constant term. */
#include "kernels/elementwise/coefficients.h"

const float tl_exp32[] = {0x1.fffff6p-1F, 0x1.fffdc4p-2F, 0x1.555a7cp-3F, 0x1.573bp-5F,
                          0x1.0fa4p-7F};
const double tl_exp64[] = {0x1.p+0,
                           0x1.000000000000ap-1,
                           0x1.555555555550dp-3,
                           0x1.55555555507bp-5,
                           0x1.11111111245p-7,
                           0x1.6c16c18437p-10,
                           0x1.a01a01387p-13,
                           0x1.a0199a0ep-16,
                           0x1.71df0c6p-19,
                           0x1.28ad6p-22,
                           0x1.adap-26};
const float tl_expm132[] = {0x1.fffffep-2F, 0x1.5554b4p-3F, 0x1.5556fp-5F, 0x1.12258p-7F,
                            0x1.6bap-10F};
const double tl_expm164[] = {0x1.p-1,
                             0x1.5555555555559p-3,
                             0x1.5555555555558p-5,
                             0x1.111111110f7p-7,
                             0x1.6c16c16c174p-10,
                             0x1.a01a01af98p-13,
                             0x1.a01a01998p-16,
                             0x1.71ddf93p-19,
                             0x1.27e502p-22,
                             0x1.af5dp-26,
                             0x1.1f28p-29};
const float tl_log32[] = {0x1.55557ap-1F, 0x1.995fp-2F, 0x1.31ep-2F};
const double tl_log64[] = {0x1.5555555555592p-1, 0x1.999999997ff4p-2, 0x1.24924941dfp-2,
                           0x1.c71c5216p-3,      0x1.74663ca8p-3,     0x1.39a1eep-3,
                           0x1.2f03ap-3};
const double tl_log_tail64[] = {0x1.9999999999b2fp-2, 0x1.2492492457ef8p-2, 0x1.c71c722d4a08p-3,
                                0x1.745ce9ea81p-3,    0x1.3b1eeb2cp-3,      0x1.0f7ff58p-3,
                                0x1.0e428p-3};
const float tl_sin32[] = {-0x1.55554cp-3F, 0x1.110edap-7F, -0x1.9f70ep-13F, 0x1.5dc7p-19F};
const double tl_sin64[] = {-0x1.5555555555555p-3, 0x1.11111111110c8p-7, -0x1.a01a01a014d86p-13,
                           0x1.71de3a52a1e4p-19,  -0x1.ae6454d53bp-26,  0x1.6123cd448p-33,
                           -0x1.ae4396dp-41,      0x1.8834dp-49};
const double tl_tan64[] = {0x1.55555555554eep-2, 0x1.11111111186ebp-3, 0x1.ba1ba1b43b26cp-5,
                           0x1.664f49b165e9cp-6, 0x1.226e115f257bp-7,  0x1.d6d956fea534p-9,
                           0x1.7d59b1201a3p-10,  0x1.3808937bdc8p-11,  0x1.d1cb42a083p-13,
                           0x1.1f7e7a1384p-13,   -0x1.c80a41cdep-16,   0x1.7a45ad0f8p-14,
                           -0x1.7bcb6d508p-15,   0x1.5fa48e858p-16};
const double tl_asin64[] = {0x1.5555555555392p-3, 0x1.333333336e53ap-4, 0x1.6db6db428f28p-5,
                            0x1.f1c72c33c0f8p-6,  0x1.6e89f4ab69p-6,    0x1.1c6bdbd41dp-6,
                            0x1.c6fe3092ccp-7,    0x1.8ec02d32cp-7,     0x1.abe79f198p-8,
                            0x1.3fe412658p-6,     -0x1.09b934bcp-6,     0x1.05649a3p-5};
const float tl_atan32[] = {-0x1.5554dcp-2F, 0x1.9978f8p-3F, -0x1.230b2cp-3F, 0x1.b4e476p-4F,
                           -0x1.355edep-4F, 0x1.621306p-5F, -0x1.0c47e6p-6F, 0x1.7f0ca8p-9F};
const double tl_atan64[] = {
    -0x1.5555555555525p-2, 0x1.99999999954bep-3, -0x1.249249237c7dep-3, 0x1.c71c717f4040fp-4,
    -0x1.745d11a5d44d2p-4, 0x1.3b13664111074p-4, -0x1.110e4e9badd2ep-4, 0x1.e1bb8b18eaafep-5,
    -0x1.ae5e0428f2fdp-5,  0x1.82d9804dc503fp-5, -0x1.59a0c48d5b966p-5, 0x1.2c284bedb12dcp-5,
    -0x1.e9e841a2b75b9p-6, 0x1.68287e4ebdee8p-6, -0x1.c76c38aca3098p-7, 0x1.d78a2427848d5p-8,
    -0x1.7a0c55c489dbcp-9, 0x1.b3bedb193f46p-11, -0x1.3f0586347a98p-13, 0x1.bba4110d694p-17};
const float tl_erf32[] = {0x1.06eba8p-3F,  0x1.45f3p-1F,   0x1.a4f8c2p-4F,
                          -0x1.39b79p-6F,  -0x1.63c6p-13F, 0x1.b7506p-10F,
                          -0x1.4e384p-11F, 0x1.f2b08p-14F, -0x1.3b28p-17F};
const double tl_erf64[] = {
    0x1.06eba8214db68p-3,  0x1.45f306dc9c8cep-1,  0x1.a4f4e2a1aa90fp-4,  -0x1.39668590cad5p-6,
    -0x1.b6b6a09342cp-13,  0x1.bca690e649efp-10,  -0x1.3566335bc3d4p-11, 0x1.b297a3b01aap-16,
    0x1.0e34e3d626e8p-14,  -0x1.f040279fbca4p-16, 0x1.aa01c0627e7p-19,   0x1.a3e0b9a7c54p-19,
    -0x1.10e67e2635fcp-19, 0x1.30ef1a9f1f58p-21,  -0x1.61309ae43e8p-27,  -0x1.1cf7b457218p-24,
    0x1.2ae499d5d0dp-25,   -0x1.742029c8791p-27,  0x1.4611693d92p-29,    -0x1.9f963a8ae32p-32,
    0x1.7c57f68a918p-35,   -0x1.dc02a39742p-39,   0x1.6da3598478p-43,    -0x1.0451a08a8p-48};
const double tl_erfc64[] = {
    0x1.dd2c8b74febf6p-3,  -0x1.1df1ad154a28ep-3, 0x1.f7f5df66fddc8p-7,  0x1.16ecefcfa5351p-4,
    -0x1.9ddb23c3eb52bp-4, 0x1.7fee004e12e37p-4,  -0x1.0fb06dfe20832p-4, 0x1.3079edf670aeep-5,
    -0x1.0962388a5f758p-6, 0x1.49c6728c06f8p-8,   -0x1.8d4a9770b0cp-11,  -0x1.a1df2b2edecp-13,
    0x1.3be03bda4bp-13,    -0x1.995836e158p-16,   -0x1.788c97b2d8p-17,   0x1.7f17b5372p-18,
    0x1.3d70ca5ep-22,      -0x1.b9ae35f4p-21,     0x1.2d7b28p-24,        0x1.c75a54bp-24,
    -0x1.c994968p-27,      -0x1.6e963p-27};
const float tl_ln2_parts32[] = {0x1.62e4p-1F, 0x1.7f7d1cp-20F};
const double tl_ln2_parts64[] = {0x1.62e42feep-1, 0x1.a39ef35793c76p-33};
const float tl_half_pi_parts32[] = {0x1.921p+0F, 0x1.f6ap-13F, 0x1.11p-26F, 0x1.68c234p-39F};
const double tl_half_pi_parts64[] = {0x1.921fb54p+0, 0x1.10b46118p-30, 0x1.313198ap-61,
                                     0x1.701b839a25204p-92};
const uint32_t tl_two_over_pi[] = {
    0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
    0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5,
    0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff,
    0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7,
    0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046};
