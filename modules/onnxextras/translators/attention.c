/* Attention and rotary embeddings, as ONNX has them and as ONNX Runtime's optimiser writes them.
 * Queries, keys and values are [batch, heads, tokens, depth] here. */
#include <math.h>

#include "onnxextras/translators/extras.h"

enum { QUERY, KEY, VALUE };

/* From [batch, tokens, heads * depth], unless it has heads already. */
static tl_onnx_value *split_heads(tl_onnx_node *node, tl_onnx_value *x, const char *count) {
  if (tl_onnx_rank(node, x) == 4) return x;
  return tl_onnx_permute(node, tl_onnx_split_axis(node, x, 2, tl_onnx_count(node, count, 0), -1),
                         "0213");
}

static tl_onnx_value *join_heads(tl_onnx_node *node, tl_onnx_value *x) {
  return tl_onnx_merge_axes(node, tl_onnx_permute(node, x, "0213"), 2, 2);
}

/* Each head of b serves a run of the heads of a. */
static tl_onnx_value *multiply_heads(tl_onnx_node *node, tl_onnx_value *a, tl_onnx_value *b) {
  tl_dim heads = b->fact.rank == 4 ? b->fact.dims[1] : TL_UNKNOWN;
  if (!tl_is_constant(heads) || heads == a->fact.dims[1]) return tl_onnx_matmul(node, a, b);
  tl_onnx_value *product = tl_onnx_matmul(node, tl_onnx_split_axis(node, a, 1, heads, -1),
                                          tl_onnx_unsqueeze(node, b, 2));
  return tl_onnx_merge_axes(node, product, 1, 2);
}

static tl_onnx_value *scores_of(tl_onnx_node *node, tl_onnx_value *queries, tl_onnx_value *keys) {
  double scale = tl_onnx_float(node, "scale", 0);
  tl_onnx_value *depth = tl_onnx_cast(node, tl_onnx_length(node, queries, 3), TL_FLOAT64);
  tl_onnx_value *factor =
      scale == 0 ? tl_onnx_unary(node, "Rsqrt", depth) : tl_onnx_number(node, depth, scale);
  queries = tl_onnx_mul(node, queries, tl_onnx_cast(node, factor, queries->fact.dtype));
  /* Keys are gathered head by head, and then the product transposes them. */
  return multiply_heads(node, queries, tl_onnx_permute(node, tl_onnx_made(node, keys), "0132"));
}

/* Adds `penalty` to the scores that are not allowed. */
static tl_onnx_value *masked(tl_onnx_node *node, tl_onnx_value *scores, tl_onnx_value *allowed,
                             double penalty) {
  return tl_onnx_add(node, scores,
                     tl_onnx_select(node, allowed, tl_onnx_number(node, scores, 0),
                                    tl_onnx_number(node, scores, penalty)));
}

/* Query i sees the keys up to i + `past`, which may be NULL. */
static tl_onnx_value *causal(tl_onnx_node *node, tl_onnx_value *scores, tl_onnx_value *past) {
  tl_onnx_value *latest = tl_onnx_add(node, tl_onnx_positions(node, scores, 2), past);
  return masked(node, scores,
                tl_onnx_binary(node, "LessEqual", tl_onnx_positions(node, scores, 3), latest),
                -INFINITY);
}

static tl_onnx_value *for_each_batch(tl_onnx_node *node, tl_onnx_value *numbers,
                                     tl_onnx_value *like) {
  tl_onnx_value *batch = tl_onnx_as_vector(node, tl_onnx_length(node, like, 0));
  return tl_onnx_along(node, tl_onnx_reshape(node, tl_onnx_cast(node, numbers, TL_INT64), batch), 0,
                       4);
}

static tl_onnx_value *within_lengths(tl_onnx_node *node, tl_onnx_value *scores,
                                     tl_onnx_value *lengths) {
  return tl_onnx_binary(node, "Less", tl_onnx_positions(node, scores, 3),
                        for_each_batch(node, lengths, scores));
}

static tl_onnx_value *capped(tl_onnx_node *node, tl_onnx_value *scores) {
  double cap = tl_onnx_float(node, "softcap", 0);
  return cap > 0 ? tl_onnx_times(
                       node, tl_onnx_unary(node, "Tanh", tl_onnx_times(node, scores, 1 / cap)), cap)
                 : scores;
}

/* Puts `past`, which may be NULL, before the keys and the values. Gives its length, or NULL. */
static tl_onnx_value *join_past(tl_onnx_node *node, tl_onnx_value **parts, tl_onnx_value *keys,
                                tl_onnx_value *values) {
  if (!keys || !values) return NULL;
  parts[KEY] = tl_onnx_concat(node, TL_ONNX_LIST(keys, parts[KEY]), 2);
  parts[VALUE] = tl_onnx_concat(node, TL_ONNX_LIST(values, parts[VALUE]), 2);
  return tl_onnx_length(node, keys, 2);
}

/* ---- ONNX's Attention ---- */

/* From opset 24, the keys past the end of a mask are not allowed. */
static tl_onnx_value *apply_mask(tl_onnx_node *node, tl_onnx_value *scores, tl_onnx_value *mask) {
  if (mask->fact.dtype == TL_BOOL)
    mask = masked(node, tl_onnx_number(node, scores, 0), mask, -INFINITY);
  mask = tl_onnx_cast(node, mask, scores->fact.dtype);
  tl_onnx_value *length = tl_onnx_length(node, scores, 3);
  if (node->opset >= 24 &&
      tl_onnx_sole_element(length) != tl_onnx_sole_element(tl_onnx_length(node, mask, -1))) {
    mask = tl_onnx_with_length(node, mask, length, tl_onnx_number(node, mask, -INFINITY));
  }
  return tl_onnx_add(node, scores, mask);
}

static void attention(tl_onnx_node *node) {
  enum { MASK = 3, PAST_KEY, PAST_VALUE, LENGTHS };
  tl_onnx_value *parts[3];
  for (int i = 0; i < 3; i++)
    parts[i] = split_heads(node, tl_onnx_input(node, i), i ? "kv_num_heads" : "q_num_heads");
  tl_onnx_value *past =
      join_past(node, parts, tl_onnx_optional(node, PAST_KEY), tl_onnx_optional(node, PAST_VALUE));
  tl_onnx_value *stages[4];
  tl_onnx_value *scores = stages[0] = scores_of(node, parts[QUERY], parts[KEY]);
  if (tl_onnx_has_input(node, MASK)) scores = apply_mask(node, scores, tl_onnx_input(node, MASK));
  if (tl_onnx_int(node, "is_causal", 0)) scores = causal(node, scores, past);
  if (tl_onnx_has_input(node, LENGTHS))
    scores =
        masked(node, scores, within_lengths(node, scores, tl_onnx_input(node, LENGTHS)), -INFINITY);
  stages[1] = scores;
  stages[2] = capped(node, scores);
  stages[3] = tl_onnx_softmax(node, "Softmax", stages[2], -1);
  tl_onnx_value *y = multiply_heads(node, stages[3], parts[VALUE]);
  tl_onnx_result(node, tl_onnx_input(node, 0)->fact.rank == 3 ? join_heads(node, y) : y);
  tl_onnx_output(node, 1, parts[KEY]);
  tl_onnx_output(node, 2, parts[VALUE]);
  tl_onnx_output(
      node, 3, stages[tl_onnx_axis_among(node, tl_onnx_int(node, "qk_matmul_output_mode", 0), 4)]);
}

/* ---- ONNX Runtime's ---- */

/* `mask` has a length for each sequence, or a 1 for each key that may be seen. */
static tl_onnx_value *attend(tl_onnx_node *node, tl_onnx_value *const *parts, tl_onnx_value *past,
                             tl_onnx_value *mask, tl_onnx_value *bias) {
  tl_onnx_value *scores = tl_onnx_add(node, scores_of(node, parts[QUERY], parts[KEY]), bias);
  if (mask) {
    int rank = tl_onnx_rank(node, mask);
    if (rank > 3) tl_onnx_refuse(node, "its mask has more than 3 axes");
    tl_onnx_value *allowed =
        rank == 1 ? within_lengths(node, scores, mask) : tl_onnx_against(node, "Greater", mask, 0);
    for (; rank > 1 && rank < 4; rank++) allowed = tl_onnx_unsqueeze(node, allowed, 1);
    scores = masked(node, scores, allowed, tl_onnx_float(node, "mask_filter_value", -10000));
  }
  if (tl_onnx_int(node, "unidirectional", 0)) scores = causal(node, scores, past);
  return join_heads(
      node, multiply_heads(node, tl_onnx_softmax(node, "Softmax", scores, -1), parts[VALUE]));
}

void tl_onnx_attend_packed(tl_onnx_node *node, tl_onnx_value *packed, int mask, int past,
                           tl_onnx_value *bias) {
  if (tl_onnx_int(node, "do_rotary", 0) || tl_onnx_int(node, "past_present_share_buffer", 0)) {
    tl_onnx_refuse(node, "it has do_rotary or past_present_share_buffer");
  }
  int64_t sizes[3];
  tl_onnx_read_per_axis(node, "qkv_hidden_sizes", 3, 0, sizes);
  tl_onnx_value *parts[3];
  for (int64_t i = 0, start = 0; i < 3; i++) {
    int64_t size = sizes[i] ? sizes[i] : tl_onnx_known_length(node, packed, 2) / 3;
    parts[i] = split_heads(node, tl_onnx_slice(node, packed, 2, start, start + size), "num_heads");
    start += size;
  }
  tl_onnx_value *earlier = tl_onnx_optional(node, past);
  if (earlier)
    earlier = join_past(node, parts, tl_onnx_pick(node, earlier, 0, 0),
                        tl_onnx_pick(node, earlier, 0, 1));
  tl_onnx_result(node, attend(node, parts, earlier, tl_onnx_optional(node, mask), bias));
  if (tl_onnx_has_output(node, 1)) tl_onnx_output(node, 1, tl_onnx_pack(node, 2, parts + KEY));
}

static void packed_attention(tl_onnx_node *node) {
  tl_onnx_value *packed =
      tl_onnx_matmul(node, tl_onnx_ranked(node, tl_onnx_input(node, 0), 3), tl_onnx_input(node, 1));
  tl_onnx_attend_packed(node, tl_onnx_add(node, packed, tl_onnx_optional(node, 2)), 3, 4,
                        tl_onnx_optional(node, 5));
}

static void multi_head_attention(tl_onnx_node *node) {
  enum { BIAS = 3, MASK, SCORE_BIAS, PAST_KEY, PAST_VALUE, PAST_LENGTH };
  if (tl_onnx_has_input(node, PAST_LENGTH)) tl_onnx_refuse(node, "its past is a shared buffer");
  tl_onnx_value *parts[3];
  for (int64_t i = 0, start = 0; i < 3; i++) {
    tl_onnx_value *part = tl_onnx_input(node, (int)i);
    if (tl_onnx_has_input(node, BIAS) && part->fact.rank == 3) {
      int64_t size = tl_onnx_known_length(node, part, 2);
      part = tl_onnx_add(node, part,
                         tl_onnx_slice(node, tl_onnx_input(node, BIAS), 0, start, start + size));
      start += size;
    }
    parts[i] = split_heads(node, part, "num_heads");
  }
  tl_onnx_value *past =
      join_past(node, parts, tl_onnx_optional(node, PAST_KEY), tl_onnx_optional(node, PAST_VALUE));
  tl_onnx_result(node, attend(node, parts, past, tl_onnx_optional(node, MASK),
                              tl_onnx_optional(node, SCORE_BIAS)));
  tl_onnx_output(node, 1, parts[KEY]);
  tl_onnx_output(node, 2, parts[VALUE]);
}

/* ---- Rotary embeddings ---- */

/* Turns pairs of the depths of x by the angles of `tables`, a cosine and a sine for each pair. With
 * `positions` a table has a row for each position, and else one for each token of each sequence. */
static tl_onnx_value *rotate(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *const *tables,
                             tl_onnx_value *positions, bool interleaved) {
  int64_t pairs = tl_onnx_int(node, "rotary_embedding_dim", 0) / 2;
  if (pairs <= 0) pairs = tl_onnx_known_length(node, tables[0], -1);
  tl_onnx_value *turned = tl_onnx_slice(node, x, 3, 0, 2 * pairs);
  int axis = interleaved ? 4 : 3;
  turned = tl_onnx_split_axis(node, turned, 3, interleaved ? pairs : 2, interleaved ? 2 : pairs);
  tl_onnx_value *factors[2];
  for (int i = 0; i < 2; i++) {
    tl_onnx_value *table = tl_onnx_slice(node, tables[i], -1, 0, pairs);
    table =
        tl_onnx_unsqueeze(node, positions ? tl_onnx_gather(node, table, positions, 0) : table, 1);
    table = tl_onnx_unsqueeze(node, table, axis);
    factors[i] =
        i ? tl_onnx_concat(node, TL_ONNX_LIST(tl_onnx_unary(node, "Neg", table), table), axis)
          : table;
  }
  turned = tl_onnx_add(node, tl_onnx_mul(node, turned, factors[0]),
                       tl_onnx_mul(node, tl_onnx_reverse(node, turned, axis), factors[1]));
  turned = tl_onnx_merge_axes(node, turned, 3, 2);
  if (x->fact.dims[3] == 2 * pairs) return turned;
  return tl_onnx_concat(node, TL_ONNX_LIST(turned, tl_onnx_slice(node, x, 3, 2 * pairs, INT64_MAX)),
                        3);
}

static void give_rotated(tl_onnx_node *node, tl_onnx_value *x, int first_table,
                         tl_onnx_value *positions) {
  tl_onnx_value *tables[] = {tl_onnx_input(node, first_table),
                             tl_onnx_input(node, first_table + 1)};
  tl_onnx_value *y = rotate(node, x, tables, positions, tl_onnx_int(node, "interleaved", 0));
  tl_onnx_result(node, tl_onnx_input(node, 0)->fact.rank == 3 ? join_heads(node, y) : y);
}

static void rotary_embedding(tl_onnx_node *node) {
  give_rotated(node, split_heads(node, tl_onnx_input(node, 0), "num_heads"), 1,
               tl_onnx_optional(node, 3));
}

/* Its positions may be only the first one, and its heads may follow from its tables. */
static void runtime_rotary_embedding(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  if (x->fact.rank == 3 && !tl_onnx_int(node, "num_heads", 0)) {
    x = tl_onnx_permute(
        node,
        tl_onnx_split_axis(node, x, 2, -1,
                           2 * tl_onnx_known_length(node, tl_onnx_input(node, 2), 1)),
        "0213");
  }
  x = split_heads(node, x, "num_heads");
  tl_onnx_value *positions = tl_onnx_input(node, 1);
  if (tl_onnx_rank(node, positions) < 2) {
    positions = tl_onnx_add(node, tl_onnx_range(node, tl_onnx_length(node, x, 2)),
                            tl_onnx_as_scalar(node, positions));
    positions = tl_onnx_unsqueeze(node, positions, 0);
  }
  give_rotated(node, x, 2, positions);
}

/* Each sequence has its own length, so its new tokens go where its past ends, and zeros follow. */
static tl_onnx_value *write_cache(tl_onnx_node *node, tl_onnx_value *past, tl_onnx_value *fresh,
                                  tl_onnx_value *starts, tl_onnx_value *total) {
  tl_onnx_value *held = past ? tl_onnx_length(node, past, 2) : tl_onnx_index(node, 0);
  tl_onnx_value *count = tl_onnx_length(node, fresh, 2);
  tl_onnx_value *all = tl_onnx_pad_axis(
      node, past ? tl_onnx_concat(node, TL_ONNX_LIST(past, fresh), 2) : fresh, 2, 0, 1);
  tl_onnx_value *places = tl_onnx_range(node, tl_onnx_binary(node, "Maximum", total, held));
  tl_onnx_value *among_fresh =
      tl_onnx_binary(node, "Minimum", tl_onnx_sub(node, places, starts), count);
  places = tl_onnx_select(node, tl_onnx_binary(node, "Less", places, starts), places,
                          tl_onnx_add(node, among_fresh, held));
  return tl_onnx_apply(node, "GatherV2", TL_ONNX_WITH(TL_ONNX_INT("batch_dims", 1)),
                       TL_ONNX_LIST(all, places, tl_onnx_index(node, 2)));
}

static void group_query_attention(tl_onnx_node *node) {
  enum { PAST_KEY = 3, LAST_PLACES = 5, TOTAL, COSINES, SINES, POSITIONS, BIAS, SINK };
  if (tl_onnx_has_input(node, SINK) || tl_onnx_int(node, "smooth_softmax", 0) > 0)
    tl_onnx_refuse(node, "its softmax has a sink");
  int64_t heads = tl_onnx_count(node, "num_heads", 0);
  int64_t shared = tl_onnx_count(node, "kv_num_heads", 0);
  tl_onnx_value *parts[3];
  for (int i = 0; i < 3; i++) {
    if (tl_onnx_has_input(node, KEY)) {
      parts[i] = split_heads(node, tl_onnx_input(node, i), i ? "kv_num_heads" : "num_heads");
    } else {
      tl_onnx_value *all =
          tl_onnx_split_axis(node, tl_onnx_input(node, 0), 2, heads + 2 * shared, -1);
      parts[i] = tl_onnx_permute(
          node, tl_onnx_slice(node, all, 2, i ? heads + (i - 1) * shared : 0, heads + i * shared),
          "0213");
    }
  }
  tl_onnx_value *count = tl_onnx_length(node, parts[QUERY], 2);
  tl_onnx_value *ends = tl_onnx_plus(
      node,
      tl_onnx_cast(node, tl_onnx_along(node, tl_onnx_input(node, LAST_PLACES), 0, 2), TL_INT64), 1);
  tl_onnx_value *starts = tl_onnx_unary(node, "Relu", tl_onnx_sub(node, ends, count));
  if (tl_onnx_int(node, "do_rotary", 0)) {
    tl_onnx_value *tables[] = {tl_onnx_input(node, COSINES), tl_onnx_input(node, SINES)};
    tl_onnx_value *positions = tl_onnx_has_input(node, POSITIONS)
                                   ? tl_onnx_input(node, POSITIONS)
                                   : tl_onnx_add(node, starts, tl_onnx_range(node, count));
    for (int i = QUERY; i <= KEY; i++)
      parts[i] =
          rotate(node, parts[i], tables, positions, tl_onnx_int(node, "rotary_interleaved", 0));
  }
  tl_onnx_value *total =
      tl_onnx_cast(node, tl_onnx_as_scalar(node, tl_onnx_input(node, TOTAL)), TL_INT64);
  for (int i = KEY; i <= VALUE; i++) {
    parts[i] =
        write_cache(node, tl_onnx_optional(node, PAST_KEY + i - KEY), parts[i], starts, total);
    tl_onnx_output(node, i, parts[i]);
  }
  tl_onnx_value *scores = tl_onnx_add(node, capped(node, scores_of(node, parts[QUERY], parts[KEY])),
                                      tl_onnx_optional(node, BIAS));
  starts = for_each_batch(node, starts, scores);
  scores = causal(node, scores, starts);
  int64_t window = tl_onnx_int(node, "local_window_size", -1);
  if (window >= 0) {
    tl_onnx_value *latest = tl_onnx_add(node, tl_onnx_positions(node, scores, 2), starts);
    tl_onnx_value *ages = tl_onnx_sub(node, latest, tl_onnx_positions(node, scores, 3));
    scores = masked(node, scores, tl_onnx_binary(node, "Less", ages, tl_onnx_index(node, window)),
                    -INFINITY);
  }
  tl_onnx_result(node,
                 join_heads(node, multiply_heads(node, tl_onnx_softmax(node, "Softmax", scores, -1),
                                                 parts[VALUE])));
}

const tl_onnx_op tl_onnx_attention_ops[] = {
    {"Attention", attention},
    {"RotaryEmbedding", rotary_embedding},
    {TL_ONNX_MICROSOFT("Attention"), packed_attention},
    {TL_ONNX_MICROSOFT("MultiHeadAttention"), multi_head_attention},
    {TL_ONNX_MICROSOFT("GroupQueryAttention"), group_query_attention},
    {TL_ONNX_MICROSOFT("RotaryEmbedding"), runtime_rotary_embedding},
    {0},
};
