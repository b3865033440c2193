/* What the translators of ONNX's ops are written with. A translator reads a node's inputs and
 * attributes, and says with Tensorlet's ops what its outputs are. Each op is inferred as it is
 * added, and computed at once if its inputs are constants.
 *
 * Nothing here needs checking for errors. After a refusal, or with no memory left, every function
 * gives a value of which nothing is known, and the node's outputs are set aside. */
#pragma once

#include "graphs/graph/facts.h"
#include "graphs/graph/graph.h"

typedef struct tl_onnx_reader tl_onnx_reader;
typedef struct tl_onnx_scope tl_onnx_scope;
typedef struct tl_onnx_node tl_onnx_node;
typedef struct tl_onnx_value tl_onnx_value;

/* An edge, and the graph or function that it is in. */
typedef struct tl_onnx_place {
  const tl_onnx_scope *scope;
  tl_edge edge;
} tl_onnx_place;

/* A tensor as the file sees it. */
struct tl_onnx_value {
  /* No dimension is symbolic, so what it says holds for every run. Of a view, only the dtype and
   * the shape. */
  tl_fact fact;
  tl_tensor *tensor; /* of a constant */

  /* A view is a transpose that is yet to be made, and may never be; see layout.c. Its axis i is
   * axis `axes[i]` of `stored`, which is no view. */
  tl_onnx_value *stored;
  uint8_t axes[TL_MAX_RANK];

  bool from_shapes;       /* it follows from constants and from shapes, and from no other data */
  bool fails;             /* it follows from a node that cannot run */
  bool four_bits;         /* the file holds it so, and here it has eight */
  bool dropped;           /* a constant that has been freed */
  int holders;            /* of a constant: the names that stand for it, and may yet be read */
  const tl_node *culprit; /* the unsupported node that it follows from, if any */

  /* A sequence has its items, and a fact that knows nothing; or else it is a tensor list. */
  tl_onnx_value **items;
  int num_items;
  tl_dtype item_dtype;     /* of either kind */
  const tl_fact *any_item; /* of a list: what holds for each, or NULL while none has been added */

  tl_onnx_place home, guest; /* the second is for the latest other function that read it */
  tl_onnx_value *view;       /* of a constant: the latest that was made */
  tl_onnx_value *made;       /* the constant that that gave */
  tl_onnx_value *next;       /* among the reader's constants */
};

/* A row of a table of ops, which ends with {0}. */
typedef struct tl_onnx_op {
  const char *name; /* after its domain and a dot, unless that is ONNX's own */
  void (*translate)(tl_onnx_node *node);
  const char *ours; /* the op that it mostly becomes, for translators that serve several */
} tl_onnx_op;

struct tl_onnx_node {
  tl_onnx_reader *reader;
  const tl_onnx_op *op; /* NULL for a function of the model, or an op that we do not know */
  const char *type;
  const char *name;
  int opset;
  int num_inputs;
  int num_outputs;

  /* The rest is for model/reader.h. */
  struct tl_onnx_name **inputs, **outputs; /* NULL for one that is left out */
  struct tl_onnx_attribute *attributes;
  int num_attributes;
  struct tl_onnx_names *names;
  const char *overload;
  bool begun;
  int cursor;           /* the inputs whose producers have been seen to */
  tl_onnx_node *waiter; /* which is translated after this one */
  tl_onnx_node *next;
};

/* ---- Inputs and outputs (model/nodes.c) ---- */

bool tl_onnx_has_input(const tl_onnx_node *node, int index);
tl_onnx_value *tl_onnx_input(tl_onnx_node *node, int index);
/* NULL if it is left out. */
tl_onnx_value *tl_onnx_optional(tl_onnx_node *node, int index);
/* Those from `first` on. Once the node has failed, perhaps NULL. */
tl_onnx_value **tl_onnx_inputs(tl_onnx_node *node, int first);
bool tl_onnx_has_output(const tl_onnx_node *node, int index);
/* Harmless for one that is left out. */
void tl_onnx_output(tl_onnx_node *node, int index, tl_onnx_value *value);
/* Output 0. */
void tl_onnx_result(tl_onnx_node *node, tl_onnx_value *value);

/* Says why the node cannot run. Only the first reason is kept. */
TL_PRINTF(2) void tl_onnx_refuse(tl_onnx_node *node, const char *format, ...);
/* For a case that the module onnxextras translates. */
void tl_onnx_leave_to_extras(tl_onnx_node *node);
bool tl_onnx_failed(const tl_onnx_node *node);
/* Zeroed, and ends with the reading. NULL once the node has failed. */
void *tl_onnx_alloc(tl_onnx_node *node, int64_t count, size_t item_size);

/* ---- Attributes (model/attributes.c) ---- */

bool tl_onnx_has(tl_onnx_node *node, const char *name);
int64_t tl_onnx_int(tl_onnx_node *node, const char *name, int64_t fallback);
/* Within 1 to 2^31 - 1. A `fallback` of 0 makes it required. */
int tl_onnx_count(tl_onnx_node *node, const char *name, int fallback);
double tl_onnx_float(tl_onnx_node *node, const char *name, double fallback);
/* Empty if there is none. */
const char *tl_onnx_text(tl_onnx_node *node, const char *name);
/* Its place among "first|second"; the first is the default. */
int tl_onnx_choice(tl_onnx_node *node, const char *name, const char *choices);
/* A list of integers, floats or strings, or a tensor, as a constant. NULL if there is none. */
tl_onnx_value *tl_onnx_attribute_value(tl_onnx_node *node, const char *name);
/* What was an attribute until some opset, and is an input since. NULL if it is neither. */
tl_onnx_value *tl_onnx_argument(tl_onnx_node *node, const char *name, int index);
/* The dtype that an attribute numbers. */
tl_dtype tl_onnx_dtype(tl_onnx_node *node, const char *name, tl_dtype fallback);

/* ---- Ops (emit.c) ---- */

typedef struct tl_onnx_setting {
  const char *name;
  tl_attr value;
} tl_onnx_setting;

#define TL_ONNX_WITH(...) ((const tl_onnx_setting[]){__VA_ARGS__, {0}})
#define TL_ONNX_INT(name, number)                                                                  \
  {                                                                                                \
    name, { TL_ATTR_INT, .integer = (number) }                                                     \
  }
#define TL_ONNX_BOOL(name, truth)                                                                  \
  {                                                                                                \
    name, { TL_ATTR_BOOL, .integer = (truth) }                                                     \
  }
#define TL_ONNX_FLOAT(name, number)                                                                \
  {                                                                                                \
    name, { TL_ATTR_FLOAT, .real = (number) }                                                      \
  }
#define TL_ONNX_TYPE(name, dtype)                                                                  \
  {                                                                                                \
    name, { TL_ATTR_TYPE, .integer = (dtype) }                                                     \
  }
#define TL_ONNX_INTS(name, count, items)                                                           \
  {                                                                                                \
    name, { TL_ATTR_INTS, count, .integers = (items) }                                             \
  }
#define TL_ONNX_TEXT(name, string) {name, tl_onnx_string(string)}
tl_attr tl_onnx_string(const char *text);

/* A count and an array, as two arguments. */
#define TL_ONNX_LIST(...)                                                                          \
  (int)(sizeof((tl_onnx_value *[]){__VA_ARGS__}) / sizeof(tl_onnx_value *)), (tl_onnx_value *[]) { \
    __VA_ARGS__                                                                                    \
  }

/* Gives the op's first output. `settings` may be NULL. Views among the inputs are made, unless the
 * op is elementwise. */
tl_onnx_value *tl_onnx_apply(tl_onnx_node *node, const char *type, const tl_onnx_setting *settings,
                             int count, tl_onnx_value *const *inputs);
/* Another output of the op that gave `first`. */
tl_onnx_value *tl_onnx_nth(tl_onnx_node *node, tl_onnx_value *first, int index);
tl_onnx_value *tl_onnx_unary(tl_onnx_node *node, const char *type, tl_onnx_value *x);
tl_onnx_value *tl_onnx_binary(tl_onnx_node *node, const char *type, tl_onnx_value *a,
                              tl_onnx_value *b);
tl_onnx_value *tl_onnx_ternary(tl_onnx_node *node, const char *type, tl_onnx_value *a,
                               tl_onnx_value *b, tl_onnx_value *c);

/* ---- Constants, and what is known (values.c) ---- */

/* Of which nothing is known. */
tl_onnx_value *tl_onnx_new_value(tl_onnx_node *node);
/* Takes over the reference to `tensor`, which is NULL if making it failed. */
tl_onnx_value *tl_onnx_constant(tl_onnx_node *node, tl_tensor *tensor);
/* A scalar of the dtype of `like`. */
tl_onnx_value *tl_onnx_number(tl_onnx_node *node, const tl_onnx_value *like, double number);
tl_onnx_value *tl_onnx_scalar(tl_onnx_node *node, tl_dtype dtype, double number);
/* An int64 scalar, and a vector. */
tl_onnx_value *tl_onnx_index(tl_onnx_node *node, int64_t index);
tl_onnx_value *tl_onnx_vector(tl_onnx_node *node, int count, const int64_t *items);

bool tl_onnx_is_constant(const tl_onnx_value *value);
/* Element `index` of a constant of real numbers that is no view; NaN for anything else. */
double tl_onnx_element(const tl_onnx_value *value, size_t index);
/* The same, if that is its only element. */
double tl_onnx_sole_element(const tl_onnx_value *value);
/* Reads a constant of at most `room` integers, and gives their count. -1 for any other value. */
int tl_onnx_items(tl_onnx_node *node, tl_onnx_value *value, int room, int64_t *items);

/* These refuse the node, and give 0, if they do not know. `axis` may count from the end. */
int tl_onnx_rank(tl_onnx_node *node, const tl_onnx_value *value);
int tl_onnx_axis_among(tl_onnx_node *node, int64_t axis, int rank);
int tl_onnx_axis(tl_onnx_node *node, const tl_onnx_value *value, int64_t axis);
/* The same, giving 1, for the length of an axis. */
tl_dim tl_onnx_known_length(tl_onnx_node *node, const tl_onnx_value *value, int64_t axis);
/* The value, now known to have that rank. */
tl_onnx_value *tl_onnx_ranked(tl_onnx_node *node, tl_onnx_value *value, int rank);

/* ---- Views (layout.c) ---- */

/* Axis i of the result is axis `axes[i]` of x, as in Transpose. */
tl_onnx_value *tl_onnx_transpose(tl_onnx_node *node, tl_onnx_value *x, int rank,
                                 const uint8_t *axes);
/* The same with the axes as digits, such as "102". */
tl_onnx_value *tl_onnx_permute(tl_onnx_node *node, tl_onnx_value *x, const char *axes);
tl_onnx_value *tl_onnx_move_axis(tl_onnx_node *node, tl_onnx_value *x, int64_t from, int64_t to);
/* The value with its elements in its own order. */
tl_onnx_value *tl_onnx_made(tl_onnx_node *node, tl_onnx_value *x);
tl_onnx_value *tl_onnx_stored(tl_onnx_value *x);
int tl_onnx_stored_axis(const tl_onnx_value *x, int axis);
/* `stored` has its axes as `like` has them stored, but for a bit set of those of `like` that it
 * lacks. Gives it in the order that `like` shows. */
tl_onnx_value *tl_onnx_viewed_as(tl_onnx_node *node, tl_onnx_value *stored,
                                 const tl_onnx_value *like, unsigned lacking);
/* x, which has no more axes than `like`, in the order that that is stored. */
tl_onnx_value *tl_onnx_stored_like(tl_onnx_node *node, tl_onnx_value *x, const tl_onnx_value *like);
/* Replaces the values by ones whose axes are stored alike, and broadcast as before. Gives the view
 * to pass to tl_onnx_viewed_as for a result of theirs. */
const tl_onnx_value *tl_onnx_store_alike(tl_onnx_node *node, int count, tl_onnx_value **values);

/* ---- Moving elements (moves.c) ----
 * These leave a view a view where they can. An axis may count from the end. */

/* An int64 vector, and a scalar. */
tl_onnx_value *tl_onnx_shape(tl_onnx_node *node, tl_onnx_value *x);
tl_onnx_value *tl_onnx_length(tl_onnx_node *node, tl_onnx_value *x, int64_t axis);
tl_onnx_value *tl_onnx_pack(tl_onnx_node *node, int count, tl_onnx_value *const *values);
tl_onnx_value *tl_onnx_reshape(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *shape);
tl_onnx_value *tl_onnx_reshape_to(tl_onnx_node *node, tl_onnx_value *x, int rank,
                                  const int64_t *dims);
/* Its one element as a scalar; all of them as a vector. */
tl_onnx_value *tl_onnx_as_scalar(tl_onnx_node *node, tl_onnx_value *x);
tl_onnx_value *tl_onnx_as_vector(tl_onnx_node *node, tl_onnx_value *x);
/* A vector that runs along one axis of that many. */
tl_onnx_value *tl_onnx_along(tl_onnx_node *node, tl_onnx_value *vector, int axis, int rank);
tl_onnx_value *tl_onnx_unsqueeze(tl_onnx_node *node, tl_onnx_value *x, int64_t axis);
tl_onnx_value *tl_onnx_squeeze(tl_onnx_node *node, tl_onnx_value *x, int64_t axis);
/* Makes two axes of one. Either of their lengths may be -1. */
tl_onnx_value *tl_onnx_split_axis(tl_onnx_node *node, tl_onnx_value *x, int64_t axis, tl_dim outer,
                                  tl_dim inner);
/* Makes one axis of `count` from `first` on. */
tl_onnx_value *tl_onnx_merge_axes(tl_onnx_node *node, tl_onnx_value *x, int64_t first, int count);
/* As x[begin:end:step] along an axis, for scalars, of which NULL stands for one that is left out.
 */
tl_onnx_value *tl_onnx_slice_by(tl_onnx_node *node, tl_onnx_value *x, int64_t axis,
                                tl_onnx_value *begin, tl_onnx_value *end, tl_onnx_value *step);
tl_onnx_value *tl_onnx_slice(tl_onnx_node *node, tl_onnx_value *x, int64_t axis, int64_t begin,
                             int64_t end);
/* One index of an axis, which goes. */
tl_onnx_value *tl_onnx_pick(tl_onnx_node *node, tl_onnx_value *x, int64_t axis, int64_t index);
tl_onnx_value *tl_onnx_reverse(tl_onnx_node *node, tl_onnx_value *x, int64_t axis);
tl_onnx_value *tl_onnx_gather(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *indices,
                              int64_t axis);
tl_onnx_value *tl_onnx_concat(tl_onnx_node *node, int count, tl_onnx_value *const *values,
                              int64_t axis);
/* Into equal parts; see tl_onnx_part. */
tl_onnx_value *tl_onnx_split(tl_onnx_node *node, tl_onnx_value *x, int64_t axis, int count);
/* Part `index` of what a split of x gave. */
tl_onnx_value *tl_onnx_part(tl_onnx_node *node, tl_onnx_value *parts, const tl_onnx_value *x,
                            int index);
/* `margins` has the amounts before and after each axis in turn; a negative one crops. A `filler`
 * of NULL is 0. */
tl_onnx_value *tl_onnx_pad(tl_onnx_node *node, tl_onnx_value *x, const int64_t *margins,
                           tl_onnx_value *filler);
/* The same, or with the reflection of x in the margins. */
tl_onnx_value *tl_onnx_pad_as(tl_onnx_node *node, tl_onnx_value *x, const int64_t *margins,
                              tl_onnx_value *filler, bool mirrors);
tl_onnx_value *tl_onnx_pad_axis(tl_onnx_node *node, tl_onnx_value *x, int64_t axis, int64_t before,
                                int64_t after);

/* ---- Arithmetic (formulas.c) ---- */

tl_onnx_value *tl_onnx_cast(tl_onnx_node *node, tl_onnx_value *x, tl_dtype dtype);
/* `b` may be NULL, which leaves `a` as it is. */
tl_onnx_value *tl_onnx_add(tl_onnx_node *node, tl_onnx_value *a, tl_onnx_value *b);
tl_onnx_value *tl_onnx_sub(tl_onnx_node *node, tl_onnx_value *a, tl_onnx_value *b);
tl_onnx_value *tl_onnx_mul(tl_onnx_node *node, tl_onnx_value *a, tl_onnx_value *b);
tl_onnx_value *tl_onnx_div(tl_onnx_node *node, tl_onnx_value *a, tl_onnx_value *b);
/* The op on x and a number. */
tl_onnx_value *tl_onnx_against(tl_onnx_node *node, const char *type, tl_onnx_value *x,
                               double number);
tl_onnx_value *tl_onnx_plus(tl_onnx_node *node, tl_onnx_value *x, double number);
tl_onnx_value *tl_onnx_times(tl_onnx_node *node, tl_onnx_value *x, double number);
tl_onnx_value *tl_onnx_select(tl_onnx_node *node, tl_onnx_value *condition, tl_onnx_value *yes,
                              tl_onnx_value *no);
/* Either bound may be NULL. */
tl_onnx_value *tl_onnx_clip(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *low,
                            tl_onnx_value *high);
/* Indices that may count from the end of `length`, as ones that do not. */
tl_onnx_value *tl_onnx_from_start(tl_onnx_node *node, tl_onnx_value *indices,
                                  tl_onnx_value *length);
/* 0, 1, ... below an int64 scalar. */
tl_onnx_value *tl_onnx_range(tl_onnx_node *node, tl_onnx_value *length);
/* The index along an axis of x, in a shape that broadcasts against it. */
tl_onnx_value *tl_onnx_positions(tl_onnx_node *node, tl_onnx_value *x, int64_t axis);
/* Along a bit set of axes. */
tl_onnx_value *tl_onnx_reduce(tl_onnx_node *node, const char *type, tl_onnx_value *x, unsigned axes,
                              bool keeps);
/* The bit set of the axes of x from `first` on. */
unsigned tl_onnx_axes_from(tl_onnx_node *node, const tl_onnx_value *x, int64_t first);
/* As NumPy's matmul. */
tl_onnx_value *tl_onnx_matmul(tl_onnx_node *node, tl_onnx_value *a, tl_onnx_value *b);
