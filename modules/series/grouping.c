#include "series/grouping.h"

#include <string.h>

#include "ops/timing.h"

/* A section keeps this much spare room, rather than give it back. */
enum { SPARE_BYTES = 4096 };

tl_code tl_start_grouping(tl_call *call, tl_grouping *grouping) {
  const tl_tensor *x = call->in[0];
  *grouping = (tl_grouping){call,
                            (tl_summary)call->attrs[0].integer,
                            {x->data, x->dtype == TL_FLOAT64, tl_extent(x, 1, x->rank)},
                            tl_carried_state(call, sizeof(tl_grouping_state))};
  TL_TRY_ALLOC(grouping->state);
  return TL_OK;
}

static tl_code resize_section(tl_grouping *grouping, tl_section section, uint64_t wanted) {
  tl_grouping_state *state = grouping->state;
  uint64_t bytes = (wanted + 7) & ~(uint64_t)7;
  size_t had = tl_section_bytes(grouping, section), end = state->starts[section + 1];
  size_t later = state->starts[TL_SECTION_COUNT] - end, before = sizeof *state + end - had;
  if (bytes < had) memmove(state->bytes + end - had + bytes, state->bytes + end, later);
  state = tl_resize_carried_state(
      grouping->call, state, before + (size_t)TL_MIN(bytes, had) + later, before + bytes + later);
  TL_TRY_ALLOC(state);
  if (bytes > had && later) {
    memmove(state->bytes + end - had + bytes, state->bytes + end, later);
    memset(state->bytes + end, 0, (size_t)bytes - had);
  }
  for (int i = (int)section + 1; i <= TL_SECTION_COUNT; i++)
    state->starts[i] += (size_t)bytes - had;
  grouping->state = state;
  return TL_OK;
}

tl_code tl_reserve_section(tl_grouping *grouping, tl_section section, uint64_t bytes) {
  uint64_t had = tl_section_bytes(grouping, section);
  return bytes <= had ? TL_OK : resize_section(grouping, section, TL_MAX(bytes, 2 * had));
}

static tl_code trim_section(tl_grouping *grouping, tl_section section, size_t used) {
  bool is_roomy = tl_section_bytes(grouping, section) / 4 > used + SPARE_BYTES;
  return is_roomy ? resize_section(grouping, section, used) : TL_OK;
}

static size_t row_bytes(const tl_grouping *grouping) {
  return grouping->rows.inner * (grouping->rows.wide ? 8 : 4);
}

static uint64_t totals_bytes(const tl_grouping *grouping, size_t groups) {
  uint64_t columns = (uint64_t)groups * grouping->rows.inner;
  return TL_MIN(columns, UINT32_MAX) * TL_TOTALS_A_COLUMN * sizeof(double);
}

static tl_code keep_rows(tl_grouping *grouping) {
  const tl_grouped_rows *rows = &grouping->rows;
  size_t bytes = row_bytes(grouping), kept = grouping->state->rows;
  uint64_t most = kept + (uint64_t)grouping->call->in[0]->dims[0];
  TL_TRY(tl_reserve_section(grouping, TL_SECTION_IDS, most * sizeof(int32_t)));
  TL_TRY(tl_reserve_section(grouping, TL_SECTION_ROWS, most * bytes));
  int32_t *ids = tl_section_at(grouping, TL_SECTION_IDS);
  char *values = tl_section_at(grouping, TL_SECTION_ROWS);
  const char *in = rows->in;
  for (size_t run = 0; run < rows->runs; in += tl_run_rows(rows, run++) * bytes) {
    if (rows->ids[run] < 0) continue;
    memcpy(values + kept * bytes, in, tl_run_rows(rows, run) * bytes);
    for (size_t i = 0; i < tl_run_rows(rows, run); i++) ids[kept++] = rows->ids[run];
  }
  grouping->state->rows = kept;
  return TL_OK;
}

tl_code tl_add_rows(tl_grouping *grouping, size_t groups) {
  if (grouping->how == TL_SUMMARY_MEDIAN)
    return grouping->call->carry ? keep_rows(grouping) : TL_OK;
  TL_TRY(tl_reserve_section(grouping, TL_SECTION_TOTALS, totals_bytes(grouping, groups)));
  tl_add_to_totals(tl_section_at(grouping, TL_SECTION_TOTALS), grouping->how, &grouping->rows);
  return TL_OK;
}

tl_code tl_write_summaries(const tl_grouping *grouping, double *out, size_t groups) {
  const tl_call *call = grouping->call;
  tl_grouped_rows rows = grouping->rows;
  if (!groups || !rows.inner) return TL_OK;
  if (grouping->how != TL_SUMMARY_MEDIAN) {
    tl_summarise_totals(out, grouping->how, tl_section_at(grouping, TL_SECTION_TOTALS), groups,
                        rows.inner);
    return TL_OK;
  }
  if (call->carry) {
    rows = (tl_grouped_rows){tl_section_at(grouping, TL_SECTION_ROWS), rows.wide, rows.inner,
                             grouping->state->rows, tl_section_at(grouping, TL_SECTION_IDS)};
  }
  double *values = tl_room(call, call->carry ? rows.runs : (size_t)call->in[0]->dims[0], 8);
  uint32_t *ends = tl_room(call, groups, 2 * sizeof *ends);
  TL_TRY_ALLOC(values && ends);
  tl_find_medians(out, groups, &rows, values, ends);
  return TL_OK;
}

tl_code tl_keep_last_group(tl_grouping *grouping, size_t id) {
  if (!id) return TL_OK;
  if (grouping->how != TL_SUMMARY_MEDIAN) {
    char *totals = tl_section_at(grouping, TL_SECTION_TOTALS);
    size_t bytes = (size_t)totals_bytes(grouping, 1);
    memcpy(totals, totals + id * bytes, bytes);
    memset(totals + bytes, 0, id * bytes);
    return trim_section(grouping, TL_SECTION_TOTALS, bytes);
  }
  int32_t *ids = tl_section_at(grouping, TL_SECTION_IDS);
  char *values = tl_section_at(grouping, TL_SECTION_ROWS);
  size_t first = grouping->state->rows, bytes = row_bytes(grouping);
  while (first && ids[first - 1] == (int32_t)id) first--;
  size_t kept = grouping->state->rows -= first;
  memset(ids, 0, kept * sizeof *ids);
  memmove(values, values + first * bytes, kept * bytes);
  TL_TRY(trim_section(grouping, TL_SECTION_ROWS, kept * bytes));
  return trim_section(grouping, TL_SECTION_IDS, kept * sizeof *ids);
}
