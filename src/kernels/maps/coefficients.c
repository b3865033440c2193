/* Written by scripts/fit-coefficients.py. Polynomials start at their constant term. */
#include "kernels/maps/coefficients.h"

const float tl_exp32[] = {0x1.fffff6p-1F, 0x1.fffdc4p-2F, 0x1.555a7cp-3F, 0x1.573b1p-5F,
                          0x1.0fa3ap-7F};
const double tl_exp64[] = {0x1.p+0,
                           0x1.000000000000ap-1,
                           0x1.555555555550dp-3,
                           0x1.55555555507aap-5,
                           0x1.111111112450ep-7,
                           0x1.6c16c18437348p-10,
                           0x1.a01a013871f3ep-13,
                           0x1.a0199a0eb7bep-16,
                           0x1.71df0c52711aep-19,
                           0x1.28ad60826ab15p-22,
                           0x1.ad9fd83a44a58p-26};
const float tl_expm132[] = {0x1.fffffep-2F, 0x1.5554b4p-3F, 0x1.5556f2p-5F, 0x1.12255ep-7F,
                            0x1.6b9cc2p-10F};
const double tl_expm164[] = {0x1.p-1,
                             0x1.5555555555559p-3,
                             0x1.5555555555559p-5,
                             0x1.111111110f724p-7,
                             0x1.6c16c16c16f19p-10,
                             0x1.a01a01af932p-13,
                             0x1.a01a019b2b48cp-16,
                             0x1.71ddf947e07fcp-19,
                             0x1.27e50035122cep-22,
                             0x1.af5cfa1a78306p-26,
                             0x1.1f2d2df14ecddp-29};
const float tl_log32[] = {0x1.55557ap-1F, 0x1.995eccp-2F, 0x1.31e21cp-2F};
const double tl_log64[] = {0x1.5555555555592p-1, 0x1.999999997ff5ep-2, 0x1.24924941dcfafp-2,
                           0x1.c71c5217a3a49p-3, 0x1.74663c5350df8p-3, 0x1.39a1f614eece1p-3,
                           0x1.2f034a39391bp-3};
const double tl_log_tail64[] = {0x1.9999999999b2fp-2, 0x1.2492492457ef8p-2, 0x1.c71c722d4a0bep-3,
                                0x1.745ce9ea7e488p-3, 0x1.3b1eeb2caddc3p-3, 0x1.0f7ff57166c4dp-3,
                                0x1.0e42805133f43p-3};
const float tl_sin32[] = {-0x1.55554cp-3F, 0x1.110edap-7F, -0x1.9f70e2p-13F, 0x1.5dc75ep-19F};
const double tl_sin64[] = {-0x1.5555555555555p-3,  0x1.11111111110c8p-7,   -0x1.a01a01a014d86p-13,
                           0x1.71de3a52a1e5fp-19,  -0x1.ae6454d53a958p-26, 0x1.6123cd44982f4p-33,
                           -0x1.ae4396d2729b6p-41, 0x1.8834cc7be9fc3p-49};
const float tl_tan32[] = {0x1.5554dep-2F, 0x1.112dfp-3F,  0x1.b58344p-5F,
                          0x1.9086cep-6F, 0x1.9535c6p-9F, 0x1.3422bap-7F};
const double tl_tan64[] = {0x1.55555555554eep-2,   0x1.11111111186ebp-3,   0x1.ba1ba1b43b26cp-5,
                           0x1.664f49b165e9ap-6,   0x1.226e115f257b2p-7,   0x1.d6d956fea5357p-9,
                           0x1.7d59b1201a34cp-10,  0x1.3808937bdc7d4p-11,  0x1.d1cb42a0836b9p-13,
                           0x1.1f7e7a138261cp-13,  -0x1.c80a41cdd956cp-16, 0x1.7a45ad0f86278p-14,
                           -0x1.7bcb6d5087d72p-15, 0x1.5fa48e859218fp-16};
const float tl_asin32[] = {0x1.5555c8p-3F, 0x1.330202p-4F, 0x1.747bep-5F, 0x1.8c3d3cp-6F,
                           0x1.595d0ap-5F};
const double tl_asin64[] = {0x1.5555555555392p-3, 0x1.333333336e53ap-4,  0x1.6db6db428f27cp-5,
                            0x1.f1c72c33c1252p-6, 0x1.6e89f4ab632b8p-6,  0x1.1c6bdbd48bc5ep-6,
                            0x1.c6fe3088aba19p-7, 0x1.8ec02d7e359e4p-7,  0x1.abe79c492d3dp-8,
                            0x1.3fe4147b2ea7cp-6, -0x1.09b9383c2b9a8p-6, 0x1.05649b788dbdap-5};
const float tl_atan32[] = {-0x1.5554dcp-2F, 0x1.9978f8p-3F, -0x1.230b2cp-3F, 0x1.b4e476p-4F,
                           -0x1.355edep-4F, 0x1.621306p-5F, -0x1.0c47e6p-6F, 0x1.7f0ca6p-9F};
const double tl_atan64[] = {
    -0x1.5555555555525p-2, 0x1.99999999954bep-3,  -0x1.249249237c7dep-3,  0x1.c71c717f4040fp-4,
    -0x1.745d11a5d44d2p-4, 0x1.3b13664111074p-4,  -0x1.110e4e9badd2ep-4,  0x1.e1bb8b18eaafep-5,
    -0x1.ae5e0428f2fdp-5,  0x1.82d9804dc503fp-5,  -0x1.59a0c48d5b966p-5,  0x1.2c284bedb12dcp-5,
    -0x1.e9e841a2b75b9p-6, 0x1.68287e4ebdee8p-6,  -0x1.c76c38aca3098p-7,  0x1.d78a2427848d5p-8,
    -0x1.7a0c55c489dbcp-9, 0x1.b3bedb193f45fp-11, -0x1.3f0586347a993p-13, 0x1.bba4110d69308p-17};
const float tl_erf32[] = {0x1.06eba8p-3F,   0x1.45f3p-1F,     0x1.a4f8c2p-4F,
                          -0x1.39b78ep-6F,  -0x1.63c5e8p-13F, 0x1.b75066p-10F,
                          -0x1.4e3858p-11F, 0x1.f2b0acp-14F,  -0x1.3b296ap-17F};
const double tl_erf64[] = {
    0x1.06eba8214db66p-3,   0x1.45f306dc9c98ap-1,   0x1.a4f4e2a1943cfp-4,   -0x1.39668588769d1p-6,
    -0x1.b6b6d4b34d2f4p-13, 0x1.bca6c25ea48e7p-10,  -0x1.356824a7afc5bp-11, 0x1.b372b9704f7bfp-16,
    0x1.0da7ffa074126p-14,  -0x1.ebff1ebbba5b2p-16, 0x1.778d9f30f1c61p-19,  0x1.de256f72de688p-19,
    -0x1.45e36496491a6p-19, 0x1.c9c10b108cb92p-21,  -0x1.74b7f046aa05bp-23, 0x1.187dd2d70b0fap-27,
    0x1.0d96e93212bd7p-27,  -0x1.b36ee5559e1d9p-29, 0x1.77eb8e3d06f81p-31,  -0x1.a57d1ee2a677p-34,
    0x1.33f680cf45ae4p-37,  -0x1.0ca9e77eecf4ap-41, 0x1.aac25583fa21fp-47};
const double tl_erfc64[] = {
    0x1.dd2c8b74febf6p-3,   -0x1.1df1ad154a28ep-3,  0x1.f7f5df66fddc7p-7,   0x1.16ecefcfa5351p-4,
    -0x1.9ddb23c3eb522p-4,  0x1.7fee004e12e38p-4,   -0x1.0fb06dfe20902p-4,  0x1.3079edf670ac6p-5,
    -0x1.0962388a5d18bp-6,  0x1.49c6728c086d9p-8,   -0x1.8d4a9772a391cp-11, -0x1.a1df2b307e01ap-13,
    0x1.3be03bf961569p-13,  -0x1.995836a0ee085p-16, -0x1.788c9c7adbcdbp-17, 0x1.7f17b244792ddp-18,
    0x1.3d71ada08cb26p-22,  -0x1.b9ae0d75c3c24p-21, 0x1.2d783c8a4c22dp-24,  0x1.c759273f59b5fp-24,
    -0x1.c98c6be1ef2abp-27, -0x1.6e92855d4aa17p-27};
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
