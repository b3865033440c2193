/* The common pairs of dtypes have a loop each; the others go there in hops, block by block. */
#include "kernels/cast.h"

#include "base/env.h"
#include "kernels/fill.h"
#include "kernels/simd.h"

/* Loops convert whole groups of elements; a block of the widest dtype takes 4 kB. */
enum { GROUP = 16, BLOCK = 256, WIDEST = 16 };

typedef void cast_loop(char *out, const char *in, const char *out_end);

/* `vector` makes 16 bytes of output from the `consumed` bytes at `in`. */
#define CAST_LOOP(name, consumed, vector)                                                          \
  static void name(char *out, const char *in, const char *out_end) {                               \
    for (; out != out_end; out += 16, in += (consumed)) wasm_v128_store(out, vector);              \
  }
#define IN(index) wasm_v128_load(in + (ptrdiff_t)16 * (index))
#define LANE(type, index) ((const type *)in)[index]

TL_INLINE v128_t low_halves(v128_t a, v128_t b) { return wasm_i32x4_shuffle(a, b, 0, 2, 4, 6); }
TL_INLINE v128_t join(v128_t a, v128_t b) { return wasm_i64x2_shuffle(a, b, 0, 2); }
TL_INLINE v128_t keep(v128_t a, int32_t bits) { return wasm_v128_and(a, wasm_i32x4_splat(bits)); }

TL_INLINE v128_t load_uint8(const char *in) {
  return wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(in)));
}

TL_INLINE v128_t load_int8(const char *in) {
  return wasm_i32x4_extend_low_i16x8(wasm_i16x8_extend_low_i8x16(wasm_v128_load32_zero(in)));
}

/* Sixteen int32 lanes, each saturated to a uint8. */
#define PACK_BYTES(lanes)                                                                          \
  wasm_u8x16_narrow_i16x8(wasm_i16x8_narrow_i32x4(lanes(0), lanes(1)),                             \
                          wasm_i16x8_narrow_i32x4(lanes(2), lanes(3)))

TL_INLINE v128_t truncate_to_byte(v128_t x) {
  x = wasm_f32x4_pmin(wasm_f32x4_pmax(wasm_f32x4_splat(0), x), wasm_f32x4_splat(255));
#ifdef __wasm_relaxed_simd__
  return wasm_i32x4_relaxed_trunc_f32x4(x);
#else
  return wasm_i32x4_trunc_sat_f32x4(x);
#endif
}

/* Moving the exponent by a multiplication gets subnormals right too. */
TL_INLINE v128_t widen_half(v128_t half) {
  v128_t magnitude = wasm_i32x4_shl(keep(half, 0x7fff), 13);
  v128_t special = keep(wasm_i32x4_gt(magnitude, wasm_i32x4_splat(0x0f7fffff)), 0x7f800000);
  v128_t scaled = wasm_f32x4_mul(magnitude, wasm_f32x4_splat(0x1p112F));
  return wasm_v128_or(wasm_v128_or(scaled, special), wasm_i32x4_shl(keep(half, 0x8000), 16));
}

/* Adding a power of two 13 bits above the value rounds it to the nearest float16, ties to even,
 * and leaves its significand in the low bits. */
TL_INLINE v128_t narrow_to_half(v128_t x) {
  v128_t magnitude = wasm_f32x4_pmin(wasm_f32x4_abs(x), wasm_f32x4_splat(65536));
  v128_t power = wasm_i32x4_max(keep(magnitude, 0x7f800000), wasm_f32x4_splat(0x1p-14F));
  v128_t rounded = wasm_f32x4_add(magnitude, wasm_f32x4_mul(power, wasm_f32x4_splat(0x1p13F)));
  v128_t exponent = wasm_u32x4_shr(wasm_i32x4_sub(power, wasm_f32x4_splat(0x1p-14F)), 13);
  v128_t half = wasm_i32x4_add(exponent, keep(rounded, 0xfff));
  half = tl_select32(wasm_i32x4_splat(0x7e00), half, wasm_f32x4_ne(x, x));
  return wasm_v128_or(half, keep(wasm_u32x4_shr(x, 16), 0x8000));
}

static inline int64_t saturate_int64(double x) {
#ifdef __wasm__
  return __builtin_wasm_trunc_saturate_s_i64_f64(x);
#else
  return x != x ? 0 : x >= 0x1p63 ? INT64_MAX : x <= -0x1p63 ? INT64_MIN : (int64_t)x;
#endif
}

static inline uint64_t saturate_uint64(double x) {
  return x >= 0x1p64 ? UINT64_MAX : x > 0 ? (uint64_t)x : 0;
}

#define LOW_BYTE(index) keep(IN(index), 0xff)
#define FLOAT_BYTE(index) truncate_to_byte(IN(index))
#define INT_IS_SET(index) keep(wasm_i32x4_ne(IN(index), wasm_i32x4_splat(0)), 1)
#define FLOAT_IS_SET(index) keep(wasm_f32x4_ne(IN(index), wasm_f32x4_splat(0)), 1)
#define DOUBLE_IS_SET(index) wasm_f64x2_ne(IN(index), wasm_f64x2_splat(0))
#define FOUR_FLOATS(type)                                                                          \
  wasm_f32x4_make((float)LANE(type, 0), (float)LANE(type, 1), (float)LANE(type, 2),                \
                  (float)LANE(type, 3))
#define TWO_DOUBLES(type) wasm_f64x2_make((double)LANE(type, 0), (double)LANE(type, 1))
#define FROM_DOUBLES(convert) join(convert(IN(0)), convert(IN(1)))

CAST_LOOP(int8_to_32, 4, load_int8(in))
CAST_LOOP(uint8_to_32, 4, load_uint8(in))
CAST_LOOP(int16_to_32, 8, wasm_i32x4_load16x4(in))
CAST_LOOP(uint16_to_32, 8, wasm_u32x4_load16x4(in))
CAST_LOOP(int32_to_64, 8, wasm_i64x2_load32x2(in))
CAST_LOOP(uint32_to_64, 8, wasm_u64x2_load32x2(in))
CAST_LOOP(wrap_64_to_32, 32, low_halves(IN(0), IN(1)))
CAST_LOOP(wrap_32_to_16, 32, wasm_u16x8_narrow_i32x4(keep(IN(0), 0xffff), keep(IN(1), 0xffff)))
CAST_LOOP(wrap_32_to_8, 64, PACK_BYTES(LOW_BYTE))
CAST_LOOP(clamp_to_int16, 32, wasm_i16x8_narrow_i32x4(IN(0), IN(1)))
CAST_LOOP(clamp_to_uint16, 32, wasm_u16x8_narrow_i32x4(IN(0), IN(1)))
CAST_LOOP(clamp_to_int8, 32, wasm_i8x16_narrow_i16x8(IN(0), IN(1)))
CAST_LOOP(clamp_to_uint8, 64, PACK_BYTES(IN))
CAST_LOOP(int32_to_bool, 64, PACK_BYTES(INT_IS_SET))
CAST_LOOP(float32_to_bool, 64, PACK_BYTES(FLOAT_IS_SET))
CAST_LOOP(float64_to_mask, 32, low_halves(DOUBLE_IS_SET(0), DOUBLE_IS_SET(1)))
CAST_LOOP(uint8_to_float32, 4, wasm_f32x4_convert_i32x4(load_uint8(in)))
CAST_LOOP(int16_to_float32, 8, wasm_f32x4_convert_i32x4(wasm_i32x4_load16x4(in)))
CAST_LOOP(int32_to_float32, 16, wasm_f32x4_convert_i32x4(IN(0)))
CAST_LOOP(uint32_to_float32, 16, wasm_f32x4_convert_u32x4(IN(0)))
CAST_LOOP(int64_to_float32, 32, FOUR_FLOATS(int64_t))
CAST_LOOP(uint64_to_float32, 32, FOUR_FLOATS(uint64_t))
CAST_LOOP(int32_to_float64, 8, wasm_f64x2_convert_low_i32x4(wasm_v128_load64_zero(in)))
CAST_LOOP(int64_to_float64, 16, TWO_DOUBLES(int64_t))
CAST_LOOP(uint64_to_float64, 16, TWO_DOUBLES(uint64_t))
CAST_LOOP(float32_to_uint8, 64, PACK_BYTES(FLOAT_BYTE))
CAST_LOOP(float32_to_int32, 16, wasm_i32x4_trunc_sat_f32x4(IN(0)))
CAST_LOOP(float64_to_int32, 32, FROM_DOUBLES(wasm_i32x4_trunc_sat_f64x2_zero))
CAST_LOOP(float64_to_uint32, 32, FROM_DOUBLES(wasm_u32x4_trunc_sat_f64x2_zero))
CAST_LOOP(float64_to_int64, 16,
          wasm_i64x2_make(saturate_int64(LANE(double, 0)), saturate_int64(LANE(double, 1))))
CAST_LOOP(float64_to_uint64, 16,
          wasm_u64x2_make(saturate_uint64(LANE(double, 0)), saturate_uint64(LANE(double, 1))))
CAST_LOOP(float16_to_32, 8, widen_half(wasm_u32x4_load16x4(in)))
CAST_LOOP(float32_to_16, 32, wasm_u16x8_narrow_i32x4(narrow_to_half(IN(0)), narrow_to_half(IN(1))))
CAST_LOOP(float32_to_64, 8, wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(in)))
CAST_LOOP(float64_to_32, 32, FROM_DOUBLES(wasm_f32x4_demote_f64x2_zero))
CAST_LOOP(float64_to_complex, 8, wasm_v128_load64_zero(in))
CAST_LOOP(complex_to_float64, 32, join(IN(0), IN(1)))

#define ONE(dtype) TL_SET(TL_##dtype)

enum {
  BYTES = ONE(BOOL) | ONE(UINT8),
  ANY_8 = ONE(INT8) | ONE(UINT8),
  ANY_16 = ONE(INT16) | ONE(UINT16),
  ANY_32 = ONE(INT32) | ONE(UINT32),
  ANY_64 = ONE(INT64) | ONE(UINT64),
  SMALL_FLOATS = ONE(FLOAT16) | ONE(FLOAT32),
  /* Not dtypes: integers that came from floats, and so saturate where others wrap. */
  CLAMPING_32 = TL_STRING,
  CLAMPING_16 = TL_VARIANT,
};

/* The first hop that fits both the dtype in hand and the goal is taken. */
static const struct hop {
  tl_dtype_set from;
  tl_dtype_set goals;
  uint8_t result;
  uint8_t width; /* of the result */
  cast_loop *loop;
} hops[] = {
    {BYTES, SMALL_FLOATS, TL_FLOAT32, 4, uint8_to_float32},
    {BYTES, TL_PLAIN, TL_INT32, 4, uint8_to_32},
    {ONE(FLOAT16), TL_PLAIN, TL_FLOAT32, 4, float16_to_32},
    {ONE(FLOAT32), ONE(BOOL), TL_BOOL, 1, float32_to_bool},
    {ONE(FLOAT32), ONE(UINT8), TL_UINT8, 1, float32_to_uint8},
    {ONE(FLOAT32), ONE(INT8) | ANY_16 | ONE(INT32), CLAMPING_32, 4, float32_to_int32},
    {ONE(FLOAT32), ONE(FLOAT16), TL_FLOAT16, 2, float32_to_16},
    {ONE(FLOAT32), TL_PLAIN, TL_FLOAT64, 8, float32_to_64},
    {ONE(FLOAT64), SMALL_FLOATS, TL_FLOAT32, 4, float64_to_32},
    {ONE(FLOAT64), ONE(BOOL), TL_INT32, 4, float64_to_mask},
    {ONE(FLOAT64), ONE(UINT32), TL_UINT32, 4, float64_to_uint32},
    {ONE(FLOAT64), ONE(INT64), TL_INT64, 8, float64_to_int64},
    {ONE(FLOAT64), ONE(UINT64), TL_UINT64, 8, float64_to_uint64},
    {ONE(FLOAT64), TL_INTEGERS, CLAMPING_32, 4, float64_to_int32},
    {ONE(FLOAT64), TL_PLAIN, TL_COMPLEX128, 16, float64_to_complex},
    {ANY_32, ONE(BOOL), TL_BOOL, 1, int32_to_bool},
    {ANY_32, ANY_8, TL_UINT8, 1, wrap_32_to_8},
    {ANY_32, ANY_16, TL_UINT16, 2, wrap_32_to_16},
    {ONE(INT32), SMALL_FLOATS, TL_FLOAT32, 4, int32_to_float32},
    {ONE(INT32), ANY_64, TL_INT64, 8, int32_to_64},
    {ONE(INT32), TL_PLAIN, TL_FLOAT64, 8, int32_to_float64},
    {ONE(UINT32), SMALL_FLOATS, TL_FLOAT32, 4, uint32_to_float32},
    {ONE(UINT32), TL_PLAIN, TL_INT64, 8, uint32_to_64},
    {ONE(INT8), TL_PLAIN, TL_INT32, 4, int8_to_32},
    {ONE(INT16), SMALL_FLOATS, TL_FLOAT32, 4, int16_to_float32},
    {ONE(INT16), TL_PLAIN, TL_INT32, 4, int16_to_32},
    {ONE(UINT16), TL_PLAIN, TL_INT32, 4, uint16_to_32},
    {ANY_64, TL_INTEGERS, TL_INT32, 4, wrap_64_to_32},
    {ONE(INT64), SMALL_FLOATS | ONE(COMPLEX64), TL_FLOAT32, 4, int64_to_float32},
    {ONE(INT64), TL_PLAIN, TL_FLOAT64, 8, int64_to_float64},
    {ONE(UINT64), SMALL_FLOATS | ONE(COMPLEX64), TL_FLOAT32, 4, uint64_to_float32},
    {ONE(UINT64), TL_PLAIN, TL_FLOAT64, 8, uint64_to_float64},
    {TL_SET(CLAMPING_32), ONE(UINT8), TL_UINT8, 1, clamp_to_uint8},
    {TL_SET(CLAMPING_32), ONE(UINT16), TL_UINT16, 2, clamp_to_uint16},
    {TL_SET(CLAMPING_32), TL_PLAIN, CLAMPING_16, 2, clamp_to_int16},
    {TL_SET(CLAMPING_16), TL_PLAIN, TL_INT8, 1, clamp_to_int8},
    {ONE(COMPLEX64), TL_PLAIN, TL_COMPLEX128, 16, float32_to_64},
    {ONE(COMPLEX128), ONE(COMPLEX64), TL_COMPLEX64, 8, float64_to_32},
    {ONE(COMPLEX128), TL_PLAIN, TL_FLOAT64, 8, complex_to_float64},
};

/* The longest is complex64 to int8: complex128, float64, 32 bits, 16 bits, int8. */
typedef struct route {
  const struct hop *hops[5];
  int length;
} route;

static bool has_arrived(unsigned at, size_t width, tl_dtype goal) {
  const tl_dtype_set integers = TL_INTEGERS | ONE(BOOL) | TL_SET(CLAMPING_32) | TL_SET(CLAMPING_16);
  return at == goal ||
         (integers >> at & 1 && tl_dtype_in(goal, TL_INTEGERS) && width == tl_width(goal));
}

static void find_route(route *way, tl_dtype from, tl_dtype to) {
  way->length = 0;
  size_t width = tl_width(from);
  for (unsigned at = from; !has_arrived(at, width, to);) {
    const struct hop *hop = hops;
    while (!(hop->from >> at & hop->goals >> to & 1)) hop++;
    way->hops[way->length++] = hop;
    at = hop->result;
    width = hop->width;
  }
}

/* `count` is whole groups, and at most a block unless the route is one hop. */
static void travel(const route *way, char *out, const char *in, size_t count) {
  _Alignas(16) char stops[2][BLOCK * WIDEST];
  for (int i = 0; i < way->length; i++) {
    char *target = i == way->length - 1 ? out : stops[i & 1];
    way->hops[i]->loop(target, in, target + count * way->hops[i]->width);
    in = target;
  }
}

void tl_cast(void *out, tl_dtype to, const void *in, tl_dtype from, size_t count) {
  size_t in_width = tl_width(from);
  size_t out_width = tl_width(to);
  route way;
  find_route(&way, from, to);
  if (!way.length) {
    if (out != in) tl_copy(out, in, count * in_width);
    return;
  }
  char *target = out;
  const char *source = in;
  while (count >= GROUP) {
    size_t taken = (way.length == 1 ? count : TL_MIN(count, BLOCK)) / GROUP * GROUP;
    travel(&way, target, source, taken);
    target += taken * out_width;
    source += taken * in_width;
    count -= taken;
  }
  if (!count) return;
  _Alignas(16) char last[2][GROUP * WIDEST];
  tl_copy(last[0], source, count * in_width);
  travel(&way, last[1], last[0], GROUP);
  tl_copy(target, last[1], count * out_width);
}
