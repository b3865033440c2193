/* RecursiveFilter: each series along an axis through a cascade of sections. A row of `sections` is
 * a numerator and then a denominator, of one length.
 *
 * `initial` is empty, or holds the delays of the transposed direct form II, as SciPy's zi does:
 * [sections, ...], the rest being the signal's shape with the order in place of its length. `final`
 * has the same shape. With `steady`, the state that the first sample would settle to is added. */
#include "signal/filtering.h"
#include "signal/kernels/iir.h"

enum { SECTIONS = 2, INITIAL };
enum { REVERSE, STEADY };

static tl_code check_initial(tl_call *call, int axis) {
  tl_fact *x = call->in[0], *sections = call->in[SECTIONS], *initial = call->in[INITIAL];
  if (!tl_has_rank(initial) || axis < 0) return TL_OK;
  if (initial->rank == 1) return tl_set_dim(call, initial, 0, 0);
  TL_TRY(tl_set_rank(call, initial, x->rank + 1));
  TL_TRY(tl_unify_dim(call, initial, 0, sections, 0));
  for (int i = 0; i < x->rank; i++) {
    if (i != axis) TL_TRY(tl_unify_dim(call, initial, i + 1, x, i));
  }
  return tl_set_dim(call, initial, axis + 1, tl_dim_sub(tl_dim_div(sections->dims[1], 2), 1));
}

static tl_code recursive_shape(tl_call *call) {
  int axis;
  const tl_fact *sections = call->in[SECTIONS];
  tl_dim width = sections->dims[1];
  if (sections->dims[0] < 1 || width < 2 || (tl_is_constant(width) && width % 2)) {
    return tl_reject(call, "sections %s must be rows of a numerator and a denominator",
                     tl_shape_phrase(sections).text);
  }
  TL_TRY(tl_shape_like_input(call));
  TL_TRY(tl_read_along(call, &axis));
  TL_TRY(check_initial(call, axis));
  return tl_unify_shape(call, call->in[INITIAL], call->out[1]);
}

static tl_code recursive_time(tl_call *call, tl_timing *timing) {
  bool along;
  TL_TRY(tl_time_filtering(call, timing, &along));
  bool local = along ? !call->attrs[REVERSE].integer : call->in[INITIAL]->rank == 1;
  if (!local) return tl_time_not_local(call, timing);
  if (along) timing->kind = TL_TIME_CARRIED;
  return TL_OK;
}

/* Divides each section by the first term of its denominator, and pads it to the filter's order. */
static tl_code read_sections(const tl_call *call, tl_iir *iir) {
  size_t given = (size_t)call->in[SECTIONS]->dims[1] / 2, terms = iir->order + 1;
  double *out = tl_room(call, iir->sections, 2 * terms * sizeof *out);
  TL_TRY_ALLOC(out);
  iir->coefficients = out;
  const double *b = call->in[SECTIONS]->data;
  for (size_t section = 0; section < iir->sections; section++, b += 2 * given, out += 2 * terms) {
    const double *a = b + given;
    if (a[0] == 0) return tl_reject(call, "the denominator of section %zu starts with 0", section);
    double scale = 1 / a[0], total = 0;
    for (size_t k = 0; k < terms; k++) {
      out[k] = k < given ? b[k] * scale : 0;
      total += out[terms + k] = k < given ? a[k] * scale : 0;
    }
    if (total == 0 && call->attrs[STEADY].integer) {
      return tl_reject(call, "section %zu has a pole at 1, and so no steady state", section);
    }
  }
  return TL_OK;
}

typedef struct carried {
  uint64_t started;
  double state[];
} carried;

static tl_code recursive_eval(tl_call *call) {
  const tl_tensor *sections = call->in[SECTIONS], *initial = call->in[INITIAL];
  size_t delays = (size_t)sections->dims[1] / 2 - 1;
  tl_iir iir = {.wide = call->types[0] == TL_FLOAT64,
                .reverse = call->attrs[REVERSE].integer,
                .shape = tl_around_axis(call->in[0], tl_given_axis(call, 1, 0)),
                .sections = (size_t)sections->dims[0],
                .order = delays <= 2 ? 2 : TL_MAX(delays, 4),
                .in = call->in[0]->data,
                .out = call->out[0]->data};
  TL_TRY(read_sections(call, &iir));
  carried *kept = tl_carried_state(call, sizeof *kept + tl_iir_state_bytes(&iir));
  TL_TRY_ALLOC(kept);
  iir.state = kept->state;
  if (!kept->started) {
    if (call->attrs[STEADY].integer && iir.shape.length) tl_iir_settle(&iir);
    if (initial->size) tl_iir_add_delays(&iir, initial->data, delays);
    kept->started = true;
  }
  tl_iir_run(call->env->threads, &iir);
  if (initial->size) tl_iir_read_delays(&iir, call->out[1]->data, delays);
  return TL_OK;
}

const tl_op_def tl_recursive_ops[] = {
    {
        .name = "RecursiveFilter",
        .inputs = {"x|axis|sections|initial", {TL_T, TL_INT32, TL_FLOAT64, TL_FLOAT64}},
        .outputs = {"output|final", {TL_T, TL_FLOAT64}},
        .types = {TL_SIGNAL_TYPE},
        .attrs = TL_ATTRS({"reverse", TL_ATTR_BOOL, .optional = true},
                          {"steady", TL_ATTR_BOOL, .optional = true}),
        .flags = TL_OP_OURS,
        .shape_signature = "* [] [?,?]",
        .shape = recursive_shape,
        .time = recursive_time,
        .eval = recursive_eval,
    },
    {0},
};
