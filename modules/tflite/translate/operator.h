/* One operator of a file, and the translations that make nodes of it. */
#pragma once

#include "tflite/translate/emit.h"

typedef struct tl_lite_operator tl_lite_operator;

/* Gives each output tensor its value. The operands that its kind requires are there. */
typedef void tl_lite_translation(tl_lite *r, const tl_lite_operator *op);

/* An attribute of our op, and where in the operator's options it is. */
typedef struct tl_lite_option {
  const char *name;
  enum {
    TL_LITE_FLAG = 1,
    TL_LITE_INT,
    TL_LITE_FLOAT,
    TL_LITE_OUTPUT_TYPE,
    TL_LITE_FIXED_FLAG,
    TL_LITE_ACTIVATION
  } kind;
  int field; /* or the output whose dtype it is, or the fixed value */
} tl_lite_option;

typedef struct tl_lite_kind {
  const char *name;               /* the file's */
  tl_lite_translation *translate; /* NULL for one that we cannot run */
  uint8_t inputs;                 /* how many it requires */
  const char *op;                 /* ours, for a translation that serves several */
  const tl_lite_option *options;  /* ended by {0} */
  uint8_t scalars;                /* a bit for each input of which our op wants a scalar */
  bool gives_nothing;
} tl_lite_kind;

struct tl_lite_operator {
  const tl_lite_kind *kind;
  size_t num_inputs, num_outputs;
  tl_lite_tensor **in; /* NULL for one that is left out */
  tl_lite_tensor **out;
  tl_table options;
  tl_vector custom_options;
  /* The translation may point this at a node that must run, in order, though nothing reads it. */
  tl_node **effect;
};

/* Never NULL. `custom` is the name of a custom op. (kinds.c) */
const tl_lite_kind *tl_lite_kind_of(int64_t code, const char *custom);

static inline tl_lite_tensor *tl_lite_optional(const tl_lite_operator *op, size_t input) {
  return input < op->num_inputs ? op->in[input] : NULL;
}

/* Fields of the operator's options: an enum or a bool, and an int32. */
int64_t tl_lite_byte(tl_lite *r, const tl_lite_operator *op, int field);
int64_t tl_lite_int(tl_lite *r, const tl_lite_operator *op, int field, int64_t fallback);
/* The same for a vector of int32 with an item for each axis at most. Gives its length. */
int tl_lite_axes(tl_lite *r, const tl_lite_operator *op, int field, int64_t *items);

void tl_lite_give(tl_lite_tensor *tensor, tl_edge stored);
/* Gives output 0 the value that stands for `real`. */
void tl_lite_give_real(tl_lite *r, const tl_lite_operator *op, tl_edge real);
/* Gives each output that of the node. */
void tl_lite_give_all(const tl_lite_operator *op, tl_edge node);

/* ---- direct.c: the op of the kind, with its options ---- */

/* On stored values; on real ones; on a real input 0, and the rest as they are stored. */
tl_lite_translation tl_lite_on_stored, tl_lite_on_real, tl_lite_on_first_real;

/* ---- formulas.c ---- */

tl_lite_translation tl_lite_convert, tl_lite_densify_constant, tl_lite_fake_quant, tl_lite_clamp,
    tl_lite_hard_swish, tl_lite_gelu, tl_lite_softmax, tl_lite_l2_normalization, tl_lite_bucketize,
    tl_lite_segment_product;

/* ---- moves.c ---- */

tl_lite_translation tl_lite_reshape, tl_lite_squeeze, tl_lite_concatenation, tl_lite_pad,
    tl_lite_mirror_pad, tl_lite_strided_slice, tl_lite_gather, tl_lite_embedding_lookup,
    tl_lite_reverse_sequence, tl_lite_matrix_diag, tl_lite_matrix_set_diag, tl_lite_update_slice;

/* ---- products.c ---- */

tl_lite_translation tl_lite_conv_2d, tl_lite_depthwise_conv_2d, tl_lite_fully_connected,
    tl_lite_batch_matmul;

/* x · weights' + bias, as real values. `x` is stored as `input` is; `bias` may be NULL. */
tl_edge tl_lite_dense(tl_lite *r, tl_edge x, tl_lite_tensor *input, tl_lite_tensor *weights,
                      tl_lite_tensor *bias);

/* ---- windows.c ---- */

tl_lite_translation tl_lite_pool, tl_lite_l2_pool, tl_lite_transpose_conv, tl_lite_conv_3d,
    tl_lite_conv_3d_transpose, tl_lite_transpose_conv_bias, tl_lite_pool_with_argmax,
    tl_lite_unpool;

/* Sets `padding` and `strides` from the first three options, which all such ops have. */
tl_edge tl_lite_set_window(tl_lite *r, const tl_lite_operator *op, tl_edge node);
tl_edge tl_lite_add_bias(tl_lite *r, tl_edge x, tl_lite_tensor *bias);

/* ---- recurrent.c ---- */

tl_lite_translation tl_lite_rnn, tl_lite_sequence_rnn, tl_lite_bidirectional_rnn, tl_lite_lstm,
    tl_lite_sequence_lstm, tl_lite_bidirectional_lstm, tl_lite_svdf;

/* ---- state.c ---- */

tl_lite_translation tl_lite_var_handle, tl_lite_read_variable, tl_lite_assign_variable,
    tl_lite_table, tl_lite_table_import, tl_lite_table_find, tl_lite_table_size;

/* What a tensor held when its op last ran, and at first zeros; and its next value. */
tl_edge tl_lite_read_state(tl_lite *r, tl_lite_tensor *state);
void tl_lite_write_state(tl_lite *r, tl_lite_tensor *state, tl_edge stored);

/* ---- control.c ---- */

tl_lite_translation tl_lite_if, tl_lite_while, tl_lite_call, tl_lite_call_once;

/* Starts a function, to which nodes then go. */
tl_graph *tl_lite_begin_function(tl_lite *r, const char *role);
/* Add the next of the current function. */
tl_edge tl_lite_add_argument(tl_lite *r, tl_dtype dtype);
void tl_lite_add_result(tl_lite *r, tl_edge edge);

/* ---- custom.c, flex.c ---- */

tl_lite_translation tl_lite_detection, tl_lite_spectrogram, tl_lite_mfcc, tl_lite_flex;

/* ---- subgraph.c ---- */

typedef struct tl_lite_subgraph {
  tl_table table;
  size_t num_tensors;
  tl_lite_tensor *tensors;
  tl_vector inputs, outputs;
} tl_lite_subgraph;

/* Reads its tensors, for the current graph. Each use of a subgraph reads it anew. */
bool tl_lite_open_subgraph(tl_lite *r, int64_t index, tl_lite_subgraph *subgraph);
/* NULL, and a failure, if it has none of that number. */
tl_lite_tensor *tl_lite_tensor_at(tl_lite *r, const tl_lite_subgraph *subgraph, int64_t number);
/* Translates its operators, once its inputs have values. */
void tl_lite_translate_subgraph(tl_lite *r, const tl_lite_subgraph *subgraph);
