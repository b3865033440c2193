/* Random numbers that follow from a key and a counter, by Philox-4x32 with 10 rounds (Salmon et
 * al., 2011). How bits become numbers is TensorFlow's choice, so that a seeded model gives its
 * answers. */
#include <math.h>
#include <string.h>

#include "ops/eval.h"

enum { UNIFORM, NORMAL, UNIFORM_INTEGER };
enum { SHAPE, KEY, COUNTER, ALGORITHM, LEAST, LIMIT };
enum { PHILOX = 1, ANY_ALGORITHM = 3 };

typedef struct generator {
  uint32_t key[2];
  uint32_t counter[4];
  uint32_t words[4];
  int left; /* of `words` */
} generator;

static void encrypt(generator *it) {
  uint32_t *x = memcpy(it->words, it->counter, sizeof it->words);
  for (uint32_t round = 0; round < 10; round++) {
    uint64_t low = (uint64_t)x[0] * 0xd2511f53;
    uint64_t high = (uint64_t)x[2] * 0xcd9e8d57;
    x[0] = (uint32_t)(high >> 32) ^ x[1] ^ (it->key[0] + round * 0x9e3779b9);
    x[2] = (uint32_t)(low >> 32) ^ x[3] ^ (it->key[1] + round * 0xbb67ae85);
    x[1] = (uint32_t)high;
    x[3] = (uint32_t)low;
  }
  for (int i = 0; i < 4 && !++it->counter[i];) i++;
  it->left = 4;
}

static uint32_t next_word(generator *it) {
  if (!it->left) encrypt(it);
  return it->words[4 - it->left--];
}

/* In [0, 1), with as many bits as the dtype's fraction. */
static double next_uniform(generator *it, tl_dtype dtype) {
  uint64_t bits = next_word(it);
  if (dtype == TL_FLOAT32) return (double)(bits & 0x7fffff) * 0x1p-23;
  return (double)((bits & 0xfffff) << 32 | next_word(it)) * 0x1p-52;
}

static void store(const tl_tensor *out, size_t index, double value) {
  if (index == out->size) return;
  if (out->dtype == TL_FLOAT32) {
    ((float *)out->data)[index] = (float)value;
  } else {
    ((double *)out->data)[index] = value;
  }
}

/* By Box and Muller's method. */
static void draw_normal(generator *it, const tl_tensor *out) {
  for (size_t i = 0; i < out->size; i += 2) {
    double radius = sqrt(-2 * log(fmax(next_uniform(it, out->dtype), 1e-7)));
    double angle = 6.283185307179586 * next_uniform(it, out->dtype);
    if (out->dtype == TL_FLOAT32) angle = (float)angle;
    store(out, i, radius * sin(angle));
    store(out, i + 1, radius * cos(angle));
  }
}

static tl_code draw_integers(const tl_call *call, generator *it, const tl_tensor *out) {
  int64_t least = tl_load_integer(out->dtype, call->in[LEAST]->data, 0);
  int64_t limit = tl_load_integer(out->dtype, call->in[LIMIT]->data, 0);
  if (least >= limit) return tl_reject(call, "'minval' must be below 'maxval'");
  for (size_t i = 0; i < out->size; i++) {
    uint64_t bits = next_word(it);
    if (out->dtype == TL_INT64) bits |= (uint64_t)next_word(it) << 32;
    tl_store_index(out->dtype, out->data, i,
                   (int64_t)((uint64_t)least + bits % ((uint64_t)limit - (uint64_t)least)));
  }
  return TL_OK;
}

static tl_code draw_shape(tl_call *call) { return tl_set_listed_shape(call, SHAPE); }

static tl_code draw_eval(tl_call *call) {
  int32_t algorithm = *(const int32_t *)call->in[ALGORITHM]->data;
  if (algorithm != PHILOX && algorithm != ANY_ALGORITHM)
    return tl_reject(call, "'alg' must be Philox, not %d", algorithm);
  const tl_tensor *out = call->out[0];
  generator it = {0};
  memcpy(it.key, call->in[KEY]->data, sizeof it.key);
  memcpy(it.counter, call->in[COUNTER]->data, sizeof it.counter);
  if (call->def->variant == UNIFORM_INTEGER) return draw_integers(call, &it, out);
  if (call->def->variant == NORMAL) {
    draw_normal(&it, out);
  } else {
    for (size_t i = 0; i < out->size; i++) store(out, i, next_uniform(&it, out->dtype));
  }
  return TL_OK;
}

/* The seed is scrambled under a fixed key. */
static tl_code seed_eval(tl_call *call) {
  const int64_t *seed = tl_elements_as(call, call->in[0], TL_INT64);
  TL_TRY_ALLOC(seed);
  generator it = {{0x3ec8f720, 0x02461e29}};
  memcpy(it.counter, seed, sizeof it.counter);
  encrypt(&it);
  memcpy(call->out[0]->data, it.words, sizeof it.key);
  memcpy((uint64_t *)tl_clear_output(call, 1) + 1, it.words + 2, sizeof(uint64_t));
  return TL_OK;
}

#define DRAWS(op_name, distribution, dtypes, fallback)                                             \
  .name = (op_name), .variant = (distribution), .outputs = {"output", {TL_T}},                     \
  .types = {{"dtype", (dtypes), (fallback)}, TL_INDEX_TYPE("Tshape")}, .shape = draw_shape,        \
  .eval = draw_eval
#define DRAWS_REALS(op_name, distribution)                                                         \
  {DRAWS(op_name, distribution, TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64), TL_FLOAT32),              \
   .inputs = {"shape|key|counter|alg", {TL_U, TL_UINT64, TL_UINT64, TL_INT32}},                    \
   .shape_signature = "[?] [1] [2] []"}

const tl_op_def tl_stateless_ops[] = {
    {
        .name = "StatelessRandomGetKeyCounter",
        .inputs = {"seed", {TL_T}},
        .outputs = {"key|counter", {TL_UINT64, TL_UINT64}},
        .types = {{"Tseed", TL_INDICES, TL_INT64}},
        .shape_signature = "[2] -> [1] [2]",
        .shape = tl_shape_by_signature,
        .eval = seed_eval,
    },
    DRAWS_REALS("StatelessRandomUniformV2", UNIFORM),
    DRAWS_REALS("StatelessRandomNormalV2", NORMAL),
    {
        DRAWS("StatelessRandomUniformIntV2", UNIFORM_INTEGER, TL_INDICES, TL_NO_DTYPE),
        .inputs = {"shape|key|counter|alg|minval|maxval",
                   {TL_U, TL_UINT64, TL_UINT64, TL_INT32, TL_T, TL_T}},
        .shape_signature = "[?] [1] [2] [] [] []",
    },
    {0},
};
