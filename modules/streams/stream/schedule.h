/* A graph made ready to stream: a program whose values are told apart by how they depend on time.
 * All streams that ask for the same schedule share it and its weights. Pushes never overlap, so it
 * also holds the working values of the one in progress, as a plan does for a run. */
#pragma once

#include "graphs/plan/program.h"
#include "ops/timing.h"

/* As a count of frames: so little has been pushed that a whole run would fail before here. */
enum { TL_TOO_SHORT = -1 };

typedef struct tl_stage tl_stage;

typedef enum tl_flow_kind {
  TL_FLOW_LENGTH = 1,   /* made from the length of time, so it is never worked out */
  TL_FLOW_FRAMES = 2,   /* it has a time axis */
  TL_FLOW_AT_FLUSH = 4, /* made from totals over time; it counts as one frame */
} tl_flow_kind;

/* What a stream knows of a value that is not a constant. */
typedef struct tl_flow {
  tl_tensor chunk; /* the new frames of the push in progress; the value's `tensor` points here */
  tl_tensor *made; /* owns those frames until the push ends, unless they are borrowed or scratch */
  tl_stage *stage; /* that makes it */
  bool fetched;
  tl_flow_kind kind;
  int axis;      /* of time; -1 if it has none */
  size_t merged; /* rows that are part of that axis, each with all its frames; mostly 1 */
  size_t rows;   /* those, times the dimensions before `axis` */
  size_t bytes;  /* of one frame in one row */
} tl_flow;

/* An input of a stage that has frames. */
typedef struct tl_stage_input {
  tl_timing timing;
  struct tl_stage_input *next;
  tl_flow *flow;
  int cell; /* where a stream keeps its queue */

  /* What the push in progress does with that queue. */
  size_t first; /* the first frame that the kernel reads, counted from the queue's */
  size_t read;
  size_t kept; /* how many of the last frames a later push needs */
  tl_time_window time_window;
  tl_tensor window; /* the header of what is read from the queue */
} tl_stage_input;

/* A stage makes `made` frames for each `taken` of its source. `taken` is 0 if it ends early. */
typedef struct tl_rate {
  tl_dim made;
  tl_dim taken;
} tl_rate;

/* A streamed input, or a step that runs on pushes or at the flush. */
struct tl_stage {
  tl_stage *next;
  tl_step *step; /* NULL for an input */
  tl_stage_input *stage_inputs;
  tl_time_kind kind;
  int cell;            /* where a stream keeps its total and its carried state */
  bool follows_totals; /* its stage inputs are all TL_FLOW_AT_FLUSH */
  /* The input, or the irregular stage, that its frames come from; NULL for several. */
  const tl_stage *source;
  tl_rate rate;
  size_t merged;  /* as in its flows */
  bool same_rate; /* it has one streamed input, and a frame for each of that one's */
  bool shares;    /* its outputs are its inputs under other shapes */
  bool irregular; /* the data decide how many frames it has */
  bool flushes;   /* its kernel carries state, and must be told of the end */

  /* Counts of frames; see tl_count_frames. */
  int64_t total;    /* so far */
  int64_t if_ended; /* if the input ended now */
  bool starved;     /* that would leave it, or a stage before it, empty or below its limit */

  /* Of the push in progress. */
  size_t added;  /* the frames that it makes */
  int64_t taken; /* with carried state: the frames of each input so far, these included */
  bool ran;      /* its carried state may have changed */
  bool logs;     /* its new frames are being added to the log; see carry.c */
};

typedef struct tl_streamed_input {
  tl_fact fact;     /* as the program was built for it */
  tl_fact declared; /* what the graph says of a chunk */
  tl_fact accepted; /* what every chunk must be like, if the schedule runs */
  tl_stage stage;
} tl_streamed_input;

typedef struct tl_stream_request {
  /* The streamed feeds come first, and the states last. After the fetches come further edges, which
   * give each state its next value. */
  tl_plan_request edges;
  int num_streamed;
  int num_states;
  const int *axes;
  /* For each feed. It is not read for a streamed one, and is NULL for a state that starts as zeros.
   */
  tl_tensor *const *fixed;
  int64_t length;     /* 0 when it is not given */
  int64_t block_size; /* 0 unless it is a stream of blocks */
  int64_t block_step;
} tl_stream_request;

static inline size_t tl_edge_count(const tl_stream_request *request) {
  return (size_t)request->edges.num_feeds + (size_t)request->edges.num_fetches +
         (size_t)request->num_states;
}

typedef struct tl_schedule {
  tl_program program;
  struct tl_schedule *next; /* among the graph's */
  uint32_t references;
  tl_stream_request request;
  bool from_chunks;   /* the dimensions that the graph leaves open are those of a first push */
  bool runs;          /* no dimension but time is open */
  tl_facts *declared; /* what the graph says of its tensors */
  tl_streamed_input *inputs;
  tl_stage *stages; /* those of the inputs come first */
  int num_stages;
  int num_stage_inputs;
} tl_schedule;

static inline bool tl_is_total(tl_time_kind kind) { return kind >= TL_TIME_TOTAL; }

static inline bool tl_carries(const tl_stage *stage) {
  return stage->kind != TL_TIME_LOCAL && stage->kind != TL_TIME_TAIL;
}

#define TL_FOR_EACH_STAGE(schedule, stage)                                                         \
  for (tl_stage *stage = (schedule)->stages; stage; stage = stage->next)
#define TL_FOR_EACH_STAGE_INPUT(stage, operand)                                                    \
  for (tl_stage_input *operand = (stage)->stage_inputs; operand; operand = operand->next)

/* `chunks` is NULL, or a first push, which fits the graph; a dimension that is open there too is 1.
 * Gives an owned reference, or NULL with the error in the env. */
tl_schedule *tl_schedule_get(tl_graph *graph, const tl_stream_request *request,
                             tl_tensor *const *chunks);
void tl_schedule_release(tl_schedule *schedule);
/* The bytes that one reference answers for. */
size_t tl_schedule_share(const tl_schedule *schedule);

/* The lowering of a stream of blocks: a scan whose step is the whole graph (blocks.c). */
tl_code tl_lower_blocks(tl_builder *builder);
/* An owned reference to what a state starts as, or NULL with the error in the env. */
tl_tensor *tl_first_state(const tl_schedule *schedule, int feed);

/* Turns the program into stages, or says why it cannot stream (stages.c). The `total` of each input
 * is its length where that is known, and else TL_TOO_SHORT. */
tl_code tl_build_stages(tl_schedule *schedule);

/* Sets the time axis of each output, or -1 where it has none, or refuses the op (time_axes.c).
 * `call` is on the facts of the stage's step. */
tl_code tl_find_time_axes(tl_stage *stage, const tl_call *call, int *axes);

/* Completes the timing of an op that `regroups`, and sets `merged` (regroup.c). */
tl_code tl_regroup(const tl_call *call, tl_stage *stage, tl_stage_input *operand);

/* ---- Counting frames (frames.c) ---- */

/* How many frames an op has given once this input has had `total`. */
int64_t tl_frames_of(const tl_timing *timing, int64_t total, bool ended);
/* Works out a stage's counts from those of the stages before it; an input's from its `total`. */
void tl_count_frames(tl_stage *stage, bool ended);
/* The padding that SAME puts before an input of that length. */
int64_t tl_same_padding(const tl_timing *timing, int64_t length);
/* How many frames each input takes without this stage making one; -1 if it waits for the flush. */
int64_t tl_delay_of(const tl_schedule *schedule, const tl_stage *last);

/* ---- Stages with no kernel of their own ---- */

/* The time rule of a scan, and its kernel (scan.c). */
tl_code tl_time_scan(const tl_step *step, tl_timing *timing);
tl_code tl_stream_scan(const tl_stage *stage, tl_call *call);
/* Adds a chunk to a total, and makes the result at the flush (totals.c). */
tl_code tl_run_total(const tl_stage *stage, tl_call *call);
