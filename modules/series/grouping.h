/* What the ops that summarise groups of rows share: their state, and filling it from input 0. */
#pragma once

#include "kernels/wide.h"
#include "ops/eval.h"
#include "series/kernels/groups.h"

/* The arrays of the state, which each grow by themselves. */
typedef enum tl_section {
  TL_SECTION_KEYS,
  TL_SECTION_SLOTS,
  TL_SECTION_TEXT,
  TL_SECTION_TOTALS,
  TL_SECTION_IDS, /* a stream of medians has no totals, but keeps the rows and their groups */
  TL_SECTION_ROWS,
  TL_SECTION_COUNT,
} tl_section;

typedef struct tl_grouping_state {
  size_t starts[TL_SECTION_COUNT + 1]; /* in `bytes` */
  size_t rows;                         /* that are kept */
  size_t keys;                         /* groups by key only, as is `text` */
  size_t text;
  bool started; /* buckets of time only, from here on */
  int64_t open; /* the first bucket that has not come out */
  tl_wide latest;
  _Alignas(8) char bytes[];
} tl_grouping_state;

typedef struct tl_grouping {
  tl_call *call;
  tl_summary how;
  tl_grouped_rows rows; /* of this call; the op says which groups they are in */
  tl_grouping_state *state;
} tl_grouping;

/* Input 0 is the rows, and the first attribute says how to summarise them. */
tl_code tl_start_grouping(tl_call *call, tl_grouping *grouping);

/* These pointers last until a section grows. */
static inline void *tl_section_at(const tl_grouping *grouping, tl_section section) {
  return grouping->state->bytes + grouping->state->starts[section];
}
static inline size_t tl_section_bytes(const tl_grouping *grouping, tl_section section) {
  return grouping->state->starts[section + 1] - grouping->state->starts[section];
}
/* Makes a section hold that many bytes. New ones are zero. */
tl_code tl_reserve_section(tl_grouping *grouping, tl_section section, uint64_t bytes);

/* Takes in the rows, whose ids are below `groups`. */
tl_code tl_add_rows(tl_grouping *grouping, size_t groups);
/* Writes [groups, inner] summaries of the first groups. */
tl_code tl_write_summaries(const tl_grouping *grouping, double *out, size_t groups);
/* Forgets the groups before `id`, which is the last and becomes group 0. */
tl_code tl_keep_last_group(tl_grouping *grouping, size_t id);
