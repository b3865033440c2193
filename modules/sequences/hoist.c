/* Takes out of a scan what depends on its rows alone, such as a recurrent layer's product of its
 * input and its weights. An op that treats each index of its first axis alike is done to all rows
 * at once, with time merged into that axis, and its results become further items. */
#include "base/scratch.h"
#include "ops/timing.h"
#include "sequences/patterns.h"
#include "sequences/rewrites.h"

/* Every row of a result is held at once, so a row may grow only this much, or to this size for each
 * index of its first axis. */
enum { MOST_GROWTH = 8, LARGEST_GROWN = 8 << 10 };
enum { MOST_ITEMS = 256, MOST_ARGUMENTS = 16 };

typedef struct item {
  const tl_value *row;
  tl_value *rows;
  tl_value *merged; /* the same with its first two axes as one, once that is needed */
} item;

typedef struct hoisting {
  tl_builder *builder;
  tl_scan_draft *draft;
  item *items;
  int count;
} hoisting;

static item *item_of(const hoisting *it, const tl_value *row) {
  for (int i = 0; i < it->count; i++) {
    if (it->items[i].row == row) return &it->items[i];
  }
  return NULL;
}

static bool is_filled(const tl_fact *row) {
  tl_dim size = tl_constant_size(row);
  return size > 0 && size <= INT32_MAX && row->rank < TL_MAX_RANK &&
         tl_dtype_in(row->dtype, TL_VALUES);
}

static tl_code add_item(hoisting *it, tl_value *row, tl_value *source, tl_value *merged) {
  tl_value *rows = tl_as_rows(it->builder, source, row->fact.rank, row->fact.dims);
  TL_TRY_ALLOC(rows && tl_add_scan_port(it->builder, &it->draft->items, row, rows));
  it->items[it->count++] = (item){row, rows, merged};
  row->producer = NULL;
  return TL_OK;
}

/* The largest of the step's rows, if its inputs are rows and constants; otherwise 0. */
static tl_dim largest_row(const hoisting *it, const tl_step *step) {
  tl_dim largest = 0;
  for (int i = 0; i < step->num_inputs; i++) {
    const tl_value *input = step->inputs[i];
    if (tl_is_constant_value(input)) continue;
    if (!item_of(it, input) || !is_filled(&input->fact)) return 0;
    largest = TL_MAX(largest, tl_constant_size(&input->fact));
  }
  return largest;
}

static bool may_leave(const hoisting *it, const tl_step *step) {
  const tl_op_def *def = step->operation.def;
  if (step->kind != TL_STEP_OP || !def || !def->time || def->flags & TL_OP_IMPURE ||
      step->rejected || step->required || step->place.guard != it->draft->guard ||
      step->place.loop != it->draft->loop || step->num_inputs > MOST_ARGUMENTS ||
      step->num_outputs > MOST_ARGUMENTS || it->count + step->num_outputs > MOST_ITEMS) {
    return false;
  }
  tl_dim largest = largest_row(it, step);
  for (int i = 0; largest && i < step->num_outputs; i++) {
    const tl_fact *row = &step->outputs[i]->fact;
    if (!is_filled(row) || row->data) return false;
    tl_dim size = tl_constant_size(row);
    if (size > largest * MOST_GROWTH && size / row->dims[0] > LARGEST_GROWN) return false;
  }
  return largest && step->num_outputs;
}

/* Asks the op's time rule about the first axis of each row. */
static tl_code treats_alike(const hoisting *it, const tl_step *step, bool *alike) {
  tl_call *call = tl_call_on_facts(it->builder->program, step);
  TL_TRY_ALLOC(call);
  *alike = true;
  for (int i = 0; *alike && i < step->num_inputs; i++) {
    if (tl_is_constant_value(step->inputs[i])) continue;
    tl_timing timing = tl_plain_timing(i, 0);
    *alike = call->in[i]->rank && call->def->time(call, &timing) == TL_OK &&
             tl_goes_frame_by_frame(&timing) && !timing.takes_length && timing.out_axis <= 0;
  }
  return TL_OK;
}

/* Whether `merged` has all the rows, as it would if the op had kept the axis. */
static bool holds_rows(const tl_fact *merged, const tl_fact *row, tl_dim length) {
  tl_fact expected = *row;
  expected.dims[0] = tl_dim_mul(length, row->dims[0]);
  return row->rank && merged->dtype && tl_same_shape(merged, &expected);
}

static tl_code hoist_merged(hoisting *it, const tl_step *step, bool *hoisted) {
  tl_value *inputs[MOST_ARGUMENTS];
  tl_value *outputs[MOST_ARGUMENTS];
  for (int i = 0; i < step->num_inputs; i++) {
    item *own = item_of(it, step->inputs[i]);
    if (own && !own->merged) {
      const tl_fact *row = &own->row->fact;
      own->merged = tl_as_rows(it->builder, own->rows, row->rank - 1, row->dims + 1);
    }
    inputs[i] = own ? own->merged : step->inputs[i];
    TL_TRY_ALLOC(inputs[i]);
  }
  TL_TRY(
      tl_emit(it->builder, &step->operation, step->num_inputs, inputs, step->num_outputs, outputs));
  tl_dim length = it->items[0].rows->fact.dims[0];
  for (int i = 0; i < step->num_outputs; i++) {
    *hoisted &= holds_rows(&outputs[i]->fact, &step->outputs[i]->fact, length);
  }
  for (int i = 0; *hoisted && i < step->num_outputs; i++) {
    TL_TRY(add_item(it, step->outputs[i], outputs[i], outputs[i]));
  }
  return TL_OK;
}

static tl_code hoist(hoisting *it, const tl_step *step, bool *hoisted) {
  *hoisted = may_leave(it, step);
  if (!*hoisted) return TL_OK;
  if (step->operation.def->flags & TL_OP_SHARES) {
    const item *own = item_of(it, step->inputs[0]);
    *hoisted =
        own && step->num_outputs == 1 && own->row->fact.dtype == step->outputs[0]->fact.dtype;
    return *hoisted ? add_item(it, step->outputs[0], own->rows, NULL) : TL_OK;
  }
  TL_TRY(treats_alike(it, step, hoisted));
  return *hoisted ? hoist_merged(it, step, hoisted) : TL_OK;
}

static tl_code hoist_steps(hoisting *it) {
  tl_builder *builder = it->builder;
  for (tl_step **link = &it->draft->first; *link;) {
    tl_step *step = *link;
    bool hoisted;
    size_t mark = tl_scratch_mark(builder->env);
    builder->here.node = step->place.node;
    tl_code code = hoist(it, step, &hoisted);
    tl_scratch_rewind(builder->env, mark);
    TL_TRY(code);
    if (hoisted) {
      *link = step->next;
    } else {
      link = &step->next;
    }
  }
  return TL_OK;
}

/* Items that differ in length are left for the scan to refuse. */
static bool list_items(hoisting *it) {
  const tl_fact *first = &it->draft->items->outer->fact;
  for (const tl_scan_port *port = it->draft->items; port; port = port->next) {
    const tl_fact *rows = &port->outer->fact;
    if (it->count == MOST_ITEMS || rows->rank < 1 || rows->dims[0] == TL_UNKNOWN ||
        rows->dims[0] != first->dims[0]) {
      return false;
    }
    it->items[it->count++] = (item){port->inner, port->outer};
  }
  return true;
}

tl_code tl_hoist_rows(tl_builder *builder, tl_scan_draft *draft) {
  /* A product of many rows may round otherwise than that of one. */
  if (!builder->program->graph->library->imported) return TL_OK;
  hoisting it = {builder, draft, tl_scratch(builder->env, MOST_ITEMS * sizeof(item))};
  TL_TRY_ALLOC(it.items);
  if (!list_items(&it)) return TL_OK;
  const tl_node *scan = builder->here.node;
  tl_code code = hoist_steps(&it);
  builder->here.node = scan;
  for (tl_scan_port *result = draft->results; result; result = result->next) {
    const item *own = item_of(&it, result->inner);
    if (own) result->outer = own->rows;
  }
  return code;
}
