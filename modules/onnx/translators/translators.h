/* The tables of the ops that most models are made of, and what the module onnxextras shares with
 * their translators. */
#pragma once

#include "onnx/translate/translate.h"

extern const tl_onnx_op tl_onnx_elementwise_ops[], tl_onnx_shape_ops[], tl_onnx_indexing_ops[],
    tl_onnx_reduction_ops[], tl_onnx_layer_ops[], tl_onnx_convolution_ops[], tl_onnx_pooling_ops[],
    tl_onnx_recurrent_ops[], tl_onnx_branch_ops[];
/* All of those, ended by NULL. */
extern const tl_onnx_op *const tl_onnx_common_ops[];

/* NULL if the tables, which may be NULL, have none of that name. */
const tl_onnx_op *tl_onnx_find_op(const tl_onnx_op *const *tables, const char *type);

/* ---- elementwise.c ---- */

/* The row's own op, on the node's inputs. */
void tl_onnx_translate_directly(tl_onnx_node *node);

/* By the names of a recurrent layer's activations, and Clip. */
typedef struct tl_onnx_activation {
  int kind;
  int num_parameters;
  double parameters[2];
} tl_onnx_activation;
tl_onnx_activation tl_onnx_activation_named(tl_onnx_node *node, tl_bytes name);
tl_onnx_value *tl_onnx_activate(tl_onnx_node *node, const tl_onnx_activation *activation,
                                tl_onnx_value *x);
tl_onnx_value *tl_onnx_gelu(tl_onnx_node *node, tl_onnx_value *x, bool by_tanh);

/* ---- indexing.c ---- */

/* As tl_onnx_from_start, for tuples along the last axis that index x from its axis `first` on. */
tl_onnx_value *tl_onnx_tuples_from_start(tl_onnx_node *node, tl_onnx_value *tuples,
                                         tl_onnx_value *x, int first);
void tl_onnx_translate_scatter_nd(tl_onnx_node *node);

/* ---- reductions.c ---- */

/* Along the axes of a Reduce node. */
tl_onnx_value *tl_onnx_reduce_as_told(tl_onnx_node *node, const char *type, tl_onnx_value *x,
                                      bool keeps);

/* ---- layers.c ---- */

tl_onnx_value *tl_onnx_gemm(tl_onnx_node *node);
void tl_onnx_translate_gemm(tl_onnx_node *node);
void tl_onnx_translate_matmul(tl_onnx_node *node);
typedef tl_onnx_value *tl_onnx_axis_function(tl_onnx_node *node, const char *type, tl_onnx_value *x,
                                             int64_t axis);
/* Softmax or LogSoftmax. */
tl_onnx_axis_function tl_onnx_softmax;
/* Along the node's `axis`. Before opset 13, that and all after it count as one. */
tl_onnx_value *tl_onnx_along_softmax_axis(tl_onnx_node *node, tl_onnx_axis_function *function,
                                          const char *type, tl_onnx_value *x, int64_t old_default);

typedef struct tl_onnx_normalized {
  tl_onnx_value *y, *mean, *inverse_deviation;
} tl_onnx_normalized;
/* Along a bit set of axes, with the node's `epsilon`. Unless it `centres`, by the root mean square.
 */
tl_onnx_normalized tl_onnx_normalize(tl_onnx_node *node, tl_onnx_value *x, unsigned axes,
                                     bool centres, double usual_epsilon);
/* A vector along axis 1 of x. NULL for NULL. */
tl_onnx_value *tl_onnx_per_channel(tl_onnx_node *node, tl_onnx_value *vector,
                                   const tl_onnx_value *x);

/* ---- windows.c ---- */

enum { TL_ONNX_MOST_SPATIAL = 3 };

typedef struct tl_onnx_window {
  int rank; /* of the axes after batch and channels */
  int64_t size[TL_ONNX_MOST_SPATIAL], stride[TL_ONNX_MOST_SPATIAL], dilation[TL_ONNX_MOST_SPATIAL];
  int64_t before[TL_ONNX_MOST_SPATIAL], after[TL_ONNX_MOST_SPATIAL];
  /* With either SAME, `before` and `after` are yet to be worked out. */
  enum { TL_ONNX_AS_LISTED, TL_ONNX_VALID, TL_ONNX_SAME_UPPER, TL_ONNX_SAME_LOWER } padding;
} tl_onnx_window;

static inline int64_t tl_onnx_span(const tl_onnx_window *window, int axis) {
  return (window->size[axis] - 1) * window->dilation[axis] + 1;
}

/* Reads `count` numbers of at least `least`, which is also what they are if there are none. */
void tl_onnx_read_per_axis(tl_onnx_node *node, const char *name, int count, int least,
                           int64_t *items);
/* With no `filter`, its size is the node's `kernel_shape`. */
tl_onnx_window tl_onnx_read_window(tl_onnx_node *node, const tl_onnx_value *filter);
/* Works out SAME padding. Where that depends on a length that is not known, it leaves SAME_UPPER,
 * which our windows have too, and gives false. */
bool tl_onnx_settle_padding(tl_onnx_node *node, tl_onnx_window *window, const tl_onnx_value *x);
/* Pads x, which has channels first, as the window says. */
tl_onnx_value *tl_onnx_pad_for(tl_onnx_node *node, const tl_onnx_window *window, tl_onnx_value *x,
                               tl_onnx_value *filler);
/* With channels last, and a sequence as an image of one line; and back. */
tl_onnx_value *tl_onnx_to_images(tl_onnx_node *node, const tl_onnx_window *window,
                                 tl_onnx_value *x);
tl_onnx_value *tl_onnx_from_images(tl_onnx_node *node, const tl_onnx_window *window,
                                   tl_onnx_value *images);
/* Applies an op with the attributes of a convolution or of a pool. */
tl_onnx_value *tl_onnx_apply_window(tl_onnx_node *node, const char *type,
                                    const tl_onnx_window *window, bool pools, int count,
                                    tl_onnx_value *const *inputs);

/* ---- convolution.c ---- */

/* With the node's attributes, or in a given window. */
tl_onnx_value *tl_onnx_convolve(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *filter,
                                tl_onnx_value *bias);
tl_onnx_value *tl_onnx_convolve_in(tl_onnx_node *node, tl_onnx_window *window, tl_onnx_value *x,
                                   tl_onnx_value *filter, tl_onnx_value *bias);
/* Refuses the node unless the channels suit its `group`. */
void tl_onnx_check_groups(tl_onnx_node *node, const tl_onnx_value *x, const tl_onnx_value *filter);
void tl_onnx_translate_conv(tl_onnx_node *node);

/* ---- pooling.c ---- */

/* The window of a pool of x, with its `ceil_mode` as more padding. */
tl_onnx_window tl_onnx_read_pool(tl_onnx_node *node, tl_onnx_value **x);
/* Element `tap` of each window along one of its axes, of an x that is padded already. */
tl_onnx_value *tl_onnx_window_tap(tl_onnx_node *node, const tl_onnx_window *window,
                                  tl_onnx_value *x, int axis, int64_t tap);
/* Joins the elements of each window by a binary op. */
tl_onnx_value *tl_onnx_fold_windows(tl_onnx_node *node, const char *type,
                                    const tl_onnx_window *window, tl_onnx_value *x,
                                    tl_onnx_value *filler);
tl_onnx_value *tl_onnx_average_pool(tl_onnx_node *node, tl_onnx_value *x);
void tl_onnx_translate_max_pool(tl_onnx_node *node);

/* ---- recurrent.c ---- */

/* An LSTM whose W and R are these, and not its inputs 1 and 2. */
void tl_onnx_translate_lstm_with(tl_onnx_node *node, tl_onnx_value *weights,
                                 tl_onnx_value *recurrence);
