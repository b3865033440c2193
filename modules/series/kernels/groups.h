/* Summarises the rows that fall into each of some numbered groups, skipping NaN. */
#pragma once

#include "base/env.h"

typedef enum tl_summary {
  TL_SUMMARY_SUM,
  TL_SUMMARY_COUNT,
  TL_SUMMARY_MEAN,
  TL_SUMMARY_MIN,
  TL_SUMMARY_MAX,
  TL_SUMMARY_LAST,
  TL_SUMMARY_FIRST,
  TL_SUMMARY_STD,
  TL_SUMMARY_MEDIAN,
} tl_summary;

#define TL_SUMMARY_NAMES "sum|count|mean|min|max|last|first|std|median"

/* Rows of `inner` floats, in runs that each belong to one group. */
typedef struct tl_grouped_rows {
  const void *in;
  bool wide; /* float64, not float32 */
  size_t inner;
  size_t runs;
  const int32_t *ids;      /* of each run's group; -1 for none */
  const uint32_t *lengths; /* NULL if each is one row */
} tl_grouped_rows;

static inline size_t tl_run_rows(const tl_grouped_rows *rows, size_t run) {
  return rows->lengths ? rows->lengths[run] : 1;
}

/* A group's running totals are this many float64 for each column, and start as zeros. */
enum { TL_TOTALS_A_COLUMN = 4 };

/* These two serve all but the median. With no value, a sum or a count is 0, and the rest NaN. */
void tl_add_to_totals(double *totals, tl_summary how, const tl_grouped_rows *rows);
void tl_summarise_totals(double *out, tl_summary how, const double *totals, size_t groups,
                         size_t inner);

/* Leaves out the rows of any later group. `values` has room for a column, and `ends` for two
 * entries a group. */
void tl_find_medians(double *out, size_t groups, const tl_grouped_rows *rows, double *values,
                     uint32_t *ends);
