/* Tensorlet: tensors and TensorFlow's ops on WebAssembly SIMD.
 *
 * A function that can fail returns a tl_code, leaves its outputs unset on failure, and records
 * a message for tl_message. Arguments are borrowed unless a comment says otherwise. Every handle
 * that a function gives back belongs to the caller, who ends it with tl_release.
 * A context and everything made from it is for one thread at a time. */
#ifndef TENSORLET_H
#define TENSORLET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TL_MAX_RANK 8

/* TensorFlow's status codes, with its numbers. */
typedef enum tl_code {
  TL_OK = 0,
  TL_INVALID_ARGUMENT = 3,
  TL_NOT_FOUND = 5,
  TL_RESOURCE_EXHAUSTED = 8,
  TL_FAILED_PRECONDITION = 9,
  TL_OUT_OF_RANGE = 11,
  TL_UNIMPLEMENTED = 12,
  TL_DATA_LOSS = 15,
} tl_code;

typedef enum tl_dtype {
  TL_NO_DTYPE,
  TL_BOOL, /* one byte, 0 or 1 */
  TL_INT8,
  TL_INT16,
  TL_INT32,
  TL_INT64,
  TL_UINT8,
  TL_UINT16,
  TL_UINT32,
  TL_UINT64,
  TL_FLOAT16,
  TL_FLOAT32,
  TL_FLOAT64,
  TL_COMPLEX64,
  TL_COMPLEX128,
  TL_STRING,  /* passed in and out as tl_bytes */
  TL_VARIANT, /* tensor lists and arrays inside a graph; never in a handle */
} tl_dtype;

const char *tl_dtype_name(tl_dtype dtype);

/* One string: any bytes, with no terminator. */
typedef struct tl_bytes {
  const char *data;
  size_t size;
} tl_bytes;

/* ---- Contexts ---- */

/* Owns handles, and either runs ops (eager) or records them (tracing). */
typedef struct tl_context tl_context;

/* An eager context that allocates at most `memory_limit` bytes (0: no limit of its own).
 * NULL when out of memory. */
tl_context *tl_context_new(size_t memory_limit);
/* An eager context takes all its handles with it. Delete whatever else was made from it first. */
void tl_context_delete(tl_context *context);
/* Says why the latest failing call failed. Valid until the next call. */
const char *tl_message(const tl_context *context);

typedef struct tl_memory {
  size_t handles;         /* tensors and buffers not yet released */
  size_t bytes;           /* what they hold, shared storage once */
  size_t allocated_bytes; /* everything that the context has allocated, working space aside */
} tl_memory;

tl_memory tl_context_memory(const tl_context *context);

/* ---- Tensors ---- */

/* A tensor or a buffer of one context. A released or foreign handle is an error; 0 is none. */
typedef uint64_t tl_handle;

/* Copies `count` row-major elements, which must be as many as the shape holds. */
tl_code tl_tensor_new(tl_context *context, tl_dtype dtype, int rank, const int64_t *dims,
                      const void *elements, size_t count, tl_handle *tensor);
/* Gathers elements that lie `strides` elements apart, starting `offset` into `count` of them. */
tl_code tl_tensor_new_strided(tl_context *context, tl_dtype dtype, int rank, const int64_t *dims,
                              const int64_t *strides, int64_t offset, const void *elements,
                              size_t count, tl_handle *tensor);
/* A second handle on the same storage. */
tl_code tl_share(tl_context *context, tl_handle tensor, tl_handle *shared);
tl_code tl_release(tl_context *context, tl_handle handle);
/* Copies out the block under an index prefix of a tensor or buffer; `count` must be its length.
 * Strings point into the storage, and live as long as a view would. */
tl_code tl_get(tl_context *context, tl_handle handle, int prefix_length, const int64_t *prefix,
               void *elements, size_t count);

/* ---- Buffers: the one mutable thing ---- */

/* Zeros, or empty strings. */
tl_code tl_buffer_new(tl_context *context, tl_dtype dtype, int rank, const int64_t *dims,
                      tl_handle *buffer);
/* Overwrites the block under an index prefix; `count` must be its length. */
tl_code tl_buffer_assign(tl_context *context, tl_handle buffer, int prefix_length,
                         const int64_t *prefix, const void *elements, size_t count);
tl_code tl_buffer_fill(tl_context *context, tl_handle buffer, int prefix_length,
                       const int64_t *prefix, const void *element);
/* Uses up `buffer` and gives a tensor on its storage, with no copy. */
tl_code tl_buffer_freeze(tl_context *context, tl_handle buffer, tl_handle *tensor);
/* A buffer with the tensor's values. It copies them when first written, if they are shared. */
tl_code tl_tensor_thaw(tl_context *context, tl_handle tensor, tl_handle *buffer);

/* ---- Views ---- */

/* The element pointers of a view; use the one that its dtype names. */
#define TL_TYPED_POINTERS(qualifier)                                                               \
  union {                                                                                          \
    qualifier void *data;                                                                          \
    qualifier bool *boolean;                                                                       \
    qualifier int8_t *int8;                                                                        \
    qualifier int16_t *int16;                                                                      \
    qualifier int32_t *int32;                                                                      \
    qualifier int64_t *int64;                                                                      \
    qualifier uint8_t *uint8;                                                                      \
    qualifier uint16_t *uint16; /* and the bits of float16 */                                      \
    qualifier uint32_t *uint32;                                                                    \
    qualifier uint64_t *uint64;                                                                    \
    qualifier float *float32;  /* and complex64, as re, im */                                      \
    qualifier double *float64; /* and complex128 */                                                \
  }

/* A view owns nothing and may be copied by value. It is valid until its handle is released or
 * frozen; a buffer's const view also ends when the buffer is written. Strings have no element
 * pointer: read them with tl_get. */
typedef struct tl_view {
  tl_dtype dtype;
  int rank;
  int64_t dims[TL_MAX_RANK];
  size_t size; /* elements */
  TL_TYPED_POINTERS(const);
} tl_view;

typedef struct tl_mutable_view {
  tl_dtype dtype;
  int rank;
  int64_t dims[TL_MAX_RANK];
  size_t size;
  TL_TYPED_POINTERS();
} tl_mutable_view;

/* Fails unless the handle has `dtype`. TL_NO_DTYPE takes any, for a switch on view->dtype. */
tl_code tl_view_of(tl_context *context, tl_handle handle, tl_dtype dtype, tl_view *view);
tl_code tl_mutable_view_of(tl_context *context, tl_handle buffer, tl_dtype dtype,
                           tl_mutable_view *view);

/* ---- Ops ---- */

typedef enum tl_attr_kind {
  TL_ATTR_UNSET,
  TL_ATTR_BOOL,    /* integer */
  TL_ATTR_INT,     /* integer */
  TL_ATTR_TYPE,    /* integer: a tl_dtype */
  TL_ATTR_FLOAT,   /* real; rounded to float32, as in a NodeDef */
  TL_ATTR_STRING,  /* text: `count` bytes */
  TL_ATTR_STRINGS, /* text: `count` bytes in all, each string ended by a NUL */
  TL_ATTR_FUNC,    /* text: the name of a function in the graph's library */
  TL_ATTR_INTS,    /* integers: `count` of them */
  TL_ATTR_TYPES,   /* integers: `count` dtypes */
  TL_ATTR_SHAPE,   /* integers: `count` dimensions; -1 for an unknown one, or an unknown count */
  TL_ATTR_TENSOR,  /* handle */
  TL_ATTR_FLOATS,  /* reals: `count` of them, which count as float32 */
} tl_attr_kind;

/* An attribute's value, such as (tl_attr){TL_ATTR_INTS, 2, .integers = axes}. */
typedef struct tl_attr {
  tl_attr_kind kind;
  int count;
  union {
    int64_t integer;
    double real;
    const char *text;
    const int64_t *integers;
    const double *reals;
    tl_handle handle;
    struct tl_tensor *tensor; /* the library's own form of `handle` */
  };
} tl_attr;

/* Builds one op at a time, with TensorFlow's raw op names, inputs and attributes. */
typedef struct tl_op tl_op;

tl_code tl_op_new(tl_context *context, tl_op **op);
void tl_op_delete(tl_op *op);
/* Starts on an op of `type`, such as "Squeeze", forgetting the last one. */
tl_code tl_op_reset(tl_op *op, const char *type);
/* Names the op in errors, and its node under a trace. */
tl_code tl_op_set_name(tl_op *op, const char *name);
/* Inputs are read at tl_op_execute, and must not be released before. */
tl_code tl_op_add_input(tl_op *op, tl_handle input);
tl_code tl_op_add_input_list(tl_op *op, const tl_handle *inputs, int count);
/* Copies the value. Attributes that the inputs determine, such as T and N, may be left out. */
tl_code tl_op_set_attr(tl_op *op, const char *name, tl_attr value);
/* Runs or records the op; it may be executed again. `*count` is the room in `outputs` going in,
 * and the number of outputs coming out. */
tl_code tl_op_execute(tl_op *op, tl_handle *outputs, int *count);

/* ---- Gradients ---- */

/* Records the ops that a context runs or traces on watched tensors, and keeps what it needs of
 * them. Tapes nest: one also records the ops by which another finds its gradients. */
typedef struct tl_tape tl_tape;

tl_code tl_tape_new(tl_context *context, tl_tape **tape);
/* Delete a tape before its context. NULL is harmless. */
void tl_tape_delete(tl_tape *tape);
/* Gives the tensor anew. Only what is computed from `watched` counts towards its gradient. */
tl_code tl_tape_watch(tl_tape *tape, tl_handle tensor, tl_handle *watched);
/* The gradient of sum(y * dy) with respect to each watched tensor; a `dy` of 0 is ones. It fails if
 * y comes from none of those of the tape, or through an op that has no rule. It may be called
 * again. */
tl_code tl_tape_gradients(tl_tape *tape, tl_handle y, tl_handle dy, const tl_handle *watched,
                          int count, tl_handle *gradients);

/* ---- Graphs ---- */

/* Nodes and their constants. It never changes. A tensor's name is "node", "node:1", or a name of
 * the graph's signature. A shape is text: "[T-2,8,?]" has a symbolic, a constant and an unknown
 * dimension, and NULL leaves the rank unknown too. */
typedef struct tl_graph tl_graph;

/* Reads a frozen GraphDef. Ops that Tensorlet lacks are no error until a fetch needs them. */
tl_code tl_graph_read(tl_context *context, const void *bytes, size_t size, tl_graph **graph);
/* Gives the graph as a GraphDef, in a uint8 vector. */
tl_code tl_graph_write(tl_context *context, tl_graph *graph, tl_handle *bytes);
/* Sessions, streams and facts keep their graph for as long as they need it. NULL is harmless. */
void tl_graph_release(tl_graph *graph);
/* The names of the signature, which last as long as the graph; NULL past the last. */
const char *tl_graph_input(const tl_graph *graph, int index);
const char *tl_graph_output(const tl_graph *graph, int index);

/* An integer q stands for the real number scale * (q - zero_point). */
typedef struct tl_quantization {
  float scale;
  int32_t zero_point;
} tl_quantization;

/* Of an input or an output of the signature. The scale is 0 if it is not quantised. */
tl_quantization tl_graph_input_quantization(const tl_graph *graph, int index);
tl_quantization tl_graph_output_quantization(const tl_graph *graph, int index);

/* ---- Models ---- */

typedef struct tl_model_source {
  tl_bytes file;
  const char *signature; /* NULL for the default */
  /* Optional. Gives the bytes of another file, which must last until the model is read, or false.
   * The path is relative to the model's folder, and never leads out of it. */
  bool (*open)(void *state, const char *path, tl_bytes *file);
  void *state;
} tl_model_source;

/* The file is saved_model.pb, and `open` is asked for variables/... and assets/.... */
tl_code tl_graph_read_saved_model(tl_context *context, const tl_model_source *source,
                                  tl_graph **graph);
/* The file is a .tflite. */
tl_code tl_graph_read_tflite(tl_context *context, const tl_model_source *source, tl_graph **graph);
/* The file is an .onnx model, and `open` is asked for its external data. */
tl_code tl_graph_read_onnx(tl_context *context, const tl_model_source *source, tl_graph **graph);

/* ---- Tracing ---- */

/* A context whose ops record nodes. It takes the tensors of `context` too, which become constants;
 * an op with no name, no traced input and no randomness runs at once. Delete it before `context`.
 */
tl_code tl_trace_new(tl_context *context, tl_context **trace);
/* A traced tensor has no data. Its handle outlives the trace only to be released. */
tl_code tl_trace_input(tl_context *trace, const char *name, tl_dtype dtype, const char *shape,
                       tl_handle *input);
tl_code tl_trace_output(tl_context *trace, const char *name, tl_handle output);
/* What is known of a traced tensor. The text is valid until the next call. */
tl_code tl_trace_describe(tl_context *trace, tl_handle traced, tl_dtype *dtype, const char **shape);
/* Gives the graph, which the caller owns. The trace can then only be deleted. */
tl_code tl_trace_finish(tl_context *trace, tl_graph **graph);

/* ---- Inference ---- */

/* What is known of the dtype and the shape of each tensor of a graph, with no data. */
typedef struct tl_facts tl_facts;

tl_code tl_facts_new(tl_graph *graph, tl_facts **facts);
void tl_facts_delete(tl_facts *facts);
/* Says something of any tensor. TL_NO_DTYPE says nothing of its dtype. */
tl_code tl_facts_assume(tl_facts *facts, const char *name, tl_dtype dtype, const char *shape);
/* Reasons in both directions. A contradiction names the node and both facts. */
tl_code tl_facts_infer(tl_facts *facts);
/* The text is valid until the next call. */
tl_code tl_facts_get(tl_facts *facts, const char *name, tl_dtype *dtype, const char **shape);

/* ---- Running graphs ---- */

/* Runs one graph, and keeps plans for the last few combinations of names and input shapes. */
typedef struct tl_session tl_session;

typedef struct tl_feed {
  const char *name;
  tl_handle tensor;
} tl_feed;

tl_code tl_session_new(tl_context *context, tl_graph *graph, tl_session **session);
void tl_session_delete(tl_session *session);
/* How many loop iterations one run may take before it fails; 0 for the default, ten million. */
void tl_session_set_loop_limit(tl_session *session, uint64_t iterations);
/* A session keeps the variables that its graph assigns, from one run that succeeds to the next.
 * This gives them their initial values again. */
void tl_session_reset(tl_session *session);
/* Any tensor may be fed, with its own dtype, or fetched. Only what the fetches need is run. */
tl_code tl_session_run(tl_session *session, const tl_feed *feeds, int num_feeds,
                       const char *const *fetches, int num_fetches, tl_handle *outputs);

/* The same for a graph without variables, but one op at a time, so that tapes see them. The context
 * may be a trace. */
tl_code tl_graph_replay(tl_context *context, tl_graph *graph, const tl_feed *feeds, int num_feeds,
                        const char *const *fetches, int num_fetches, tl_handle *outputs);

/* ---- Streams ---- */

/* Runs a graph that is local in time on one chunk after another. For any chunking, the pushes and
 * the flush, joined, equal a run on the whole input. An error leaves the stream as it was. */
typedef struct tl_stream tl_stream;

typedef struct tl_stream_input {
  const char *name;
  int axis; /* of time */
} tl_stream_input;

/* In a stream of blocks: an input that an output of the block before feeds. */
typedef struct tl_stream_feedback {
  const char *input;
  const char *output;
  tl_handle first; /* its value at the first block; 0 for zeros */
} tl_stream_feedback;

typedef struct tl_stream_options {
  const tl_stream_input *inputs;
  int num_inputs;
  const tl_feed *fixed; /* the inputs that do not stream */
  int num_fixed;
  const char *const *fetches;
  int num_fetches;
  int64_t length; /* the total frames, where strided SAME padding depends on it; else 0 */
  /* With a size, the graph runs once on each whole block, and results stack along a new axis 0. */
  int64_t block_size;
  int64_t block_step; /* 0 for the size */
  const tl_stream_feedback *states;
  int num_states;
} tl_stream_options;

typedef struct tl_stream_output {
  tl_dtype dtype;
  const char *shape; /* of all its frames together; valid until the next call */
  int axis;          /* that they join along */
  int64_t delay;     /* input frames before its first frame; -1 if it waits for the flush */
} tl_stream_output;

/* Fails, naming the node and the reason, if the fetches cannot stream. */
tl_code tl_stream_new(tl_context *context, tl_graph *graph, const tl_stream_options *options,
                      tl_stream **stream);
void tl_stream_delete(tl_stream *stream);
tl_code tl_stream_describe(const tl_stream *stream, int index, tl_stream_output *output);
/* Takes a chunk for each input, and gives for each fetch the frames that are now final. */
tl_code tl_stream_push(tl_stream *stream, const tl_handle *chunks, tl_handle *outputs);
/* Gives the frames that needed the end of the input. Only a reset may follow. */
tl_code tl_stream_flush(tl_stream *stream, tl_handle *outputs);
void tl_stream_reset(tl_stream *stream);
/* Of the frames that are held back just now, and of the running state. */
size_t tl_stream_state_bytes(const tl_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
