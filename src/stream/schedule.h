/* A graph made ready to stream: a program whose values are told apart by how they depend on time.
 * A schedule never changes, and all streams that ask for the same one share it and its weights. */
#pragma once

#include "graph/program.h"
#include "ops/timing.h"

/* The functions that js/graph/scan.ts defines start with this. */
#define TL_SCAN_PREFIX "tensorlet_scan"

/* As a count of frames: so little has been pushed that a whole run would fail before here. */
enum { TL_TOO_SHORT = -1 };

typedef enum tl_flow_kind {
  TL_FLOW_FIXED,    /* the same for any input; the value's `tensor` holds it */
  TL_FLOW_LENGTH,   /* made from the length of time, so it is never worked out */
  TL_FLOW_FRAMES,   /* it has a time axis */
  TL_FLOW_AT_FLUSH, /* made from totals over time; it counts as one frame */
} tl_flow_kind;

/* What a stream knows of a value that is not one of the program's constants. */
typedef struct tl_flow {
  tl_value *value;
  tl_flow_kind kind;
  int axis;
  int source;   /* the input that it comes from, or -1 for several */
  tl_dim pace;  /* frames of input to one of its own; 0 if it ends early */
  size_t rows;  /* the product of the dimensions before `axis` */
  size_t bytes; /* of one frame in one row */
} tl_flow;

/* A streamed input of a stage. Each has a queue in the state. */
typedef struct tl_lane {
  tl_timing timing;
  int flow;
  const struct tl_stage *stage;
} tl_lane;

/* A step that runs on pushes, or at the flush. */
typedef struct tl_stage {
  tl_step *step;
  tl_time_kind kind;
  tl_lane *lanes; /* none for a step that follows totals */
  int num_lanes;
  int flow;      /* that of output 0; the others follow it */
  tl_plan *scan; /* of a scan: one step of it */
} tl_stage;

typedef struct tl_stream_request {
  tl_plan_request edges; /* the streamed feeds come first */
  int num_streamed;
  const int *axes;
  tl_tensor *const *fixed; /* for each feed; NULL for a streamed one */
  int64_t length;          /* 0 when it is not given */
} tl_stream_request;

typedef struct tl_schedule {
  tl_graph *graph;
  struct tl_schedule *next; /* among the graph's */
  uint32_t references;
  tl_stream_request request;
  bool from_chunks; /* the dimensions that the graph leaves open are those of a first push */
  bool runs;        /* no dimension but time is open */
  bool may_fail;    /* on data, after some carried state has changed */
  tl_arena arena;
  tl_reasoner reasoner;
  tl_program program;
  tl_fact *declared; /* what the graph says of each streamed input */
  tl_flow *flows;    /* those of the streamed inputs come first */
  tl_stage *stages;
  tl_lane *lanes;
  int num_flows;
  int num_stages;
  int num_lanes;
  int widest; /* the most inputs and outputs of one step */
} tl_schedule;

/* Gives an owned reference. `chunks` is NULL, or a first push, which fits the graph; a
 * dimension that is open there too is 1. */
tl_code tl_schedule_get(tl_graph *graph, const tl_stream_request *request, tl_tensor *const *chunks,
                        tl_schedule **schedule);
void tl_schedule_release(tl_schedule *schedule);
/* Fails unless a chunk of streamed input `index` is as `fact` says, but for its length. */
tl_code tl_check_chunk(const tl_schedule *schedule, int index, const tl_tensor *chunk,
                       const tl_fact *fact);

/* Turns the program into stages, or says why it cannot stream (stages.c). `totals` has an entry
 * for each flow: for an input, its length where that is known and else TL_TOO_SHORT. */
tl_code tl_build_stages(tl_schedule *schedule, int64_t *totals);

/* The index of a value's flow; -1 for a constant. */
static inline int tl_flow_of(const tl_value *value) { return (int)value->offset - 1; }

/* ---- Counting frames (frames.c) ---- */

/* How many frames an op has given once this input has had `total`. */
int64_t tl_frames_of(const tl_timing *timing, int64_t total, bool ended);
/* Fills in the totals of a stage's outputs, or of every stage's, from those before. */
void tl_count_stage(const tl_stage *stage, int64_t *totals, bool ended);
void tl_count_frames(const tl_schedule *schedule, int64_t *totals, bool ended);
/* The padding that SAME puts before an input of that length. */
int64_t tl_same_padding(const tl_timing *timing, int64_t length);
/* How many frames each input takes without this flow getting one; -1 if it waits for the flush.
 * `totals` is working space. */
int64_t tl_delay_of(const tl_schedule *schedule, int flow, int64_t *totals);

/* ---- Stages with no kernel of their own ---- */

/* Plans one step of a scan whose inputs are known (scan.c). */
tl_code tl_prepare_scan(const tl_schedule *schedule, tl_stage *stage);
/* `first` says that no frames have come before. */
tl_code tl_run_scan(const tl_stage *stage, tl_call *call, bool first);
/* Adds a chunk to a total of that shape, and gives call->out[0] the result if that is not NULL
 * (totals.c). `frames` counts the chunk's too. */
tl_code tl_run_total(tl_call *call, const tl_fact *shape, int axis, int64_t frames);
