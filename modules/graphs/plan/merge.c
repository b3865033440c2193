/* Computes once what equal ops compute from equal inputs. */
#include <string.h>

#include "graphs/plan/builder.h"
#include "ops/lookup.h"

/* Only the latest readers of a value are compared, which keeps wide graphs linear. */
enum { MOST_CANDIDATES = 16 };

static bool same_bytes(const void *a, const void *b, size_t bytes) {
  return !bytes || !memcmp(a, b, bytes);
}

/* Large constants are equal only if they are one tensor. */
static bool same_value(const tl_value *a, const tl_value *b) {
  if (!tl_is_constant_value(a) || !tl_is_constant_value(b)) return a == b;
  const tl_tensor *x = a->tensor;
  const tl_tensor *y = b->tensor;
  return x == y ||
         (x->dtype == y->dtype && x->size <= TL_SMALL_VALUE && tl_same_constant_shape(x, y) &&
          same_bytes(x->data, y->data, tl_tensor_bytes(x)));
}

/* Floats are compared by their bits. */
static bool same_attr(const tl_attr *a, const tl_attr *b) {
  if (a->kind != b->kind) return false;
  if (a->kind < TL_ATTR_STRING) return a->integer == b->integer;
  if (a->kind == TL_ATTR_TENSOR) return a->tensor == b->tensor;
  return a->count == b->count && same_bytes(a->text, b->text, tl_attr_bytes(a));
}

bool tl_same_operation(const tl_operation *a, const tl_operation *b) {
  bool same = a->def == b->def && same_bytes(a->types, b->types, sizeof a->types);
  for (int i = same ? tl_attr_count(a->def) : 0; same && i--;) {
    same = same_attr(&a->attrs[i], &b->attrs[i]);
  }
  return same;
}

static bool same_step(const tl_step *a, const tl_step *b) {
  bool same = a->num_inputs == b->num_inputs && a->num_outputs == b->num_outputs &&
              tl_run_together(a, b) && tl_same_operation(&a->operation, &b->operation);
  for (int i = 0; same && i < a->num_inputs; i++) same = same_value(a->inputs[i], b->inputs[i]);
  return same;
}

/* The input among whose readers an equal step would be, or NULL if the step is not to be merged. */
static tl_value *first_computed_input(const tl_step *step) {
  const tl_op_def *def = step->operation.def;
  if (!def || def->flags & TL_OP_IMPURE || step->rejected) return NULL;
  for (int i = 0; i < step->num_inputs; i++) {
    if (!tl_is_constant_value(step->inputs[i])) return step->inputs[i];
  }
  return NULL;
}

static void merge_or_list(tl_step *step, tl_value *input) {
  tl_step *earlier = input->latest_reader;
  for (int tried = 0; earlier && tried < MOST_CANDIDATES; tried++, earlier = earlier->link) {
    if (!same_step(step, earlier)) continue;
    for (int i = 0; i < step->num_outputs; i++) step->outputs[i]->merged_into = earlier->outputs[i];
    earlier->required |= step->required;
    step->required = false;
    return;
  }
  step->link = input->latest_reader;
  input->latest_reader = step;
}

static void follow_merges(tl_value **values, int count) {
  for (int i = 0; i < count; i++) {
    if (values[i]->merged_into) values[i] = values[i]->merged_into;
  }
}

void tl_merge_equal_steps(tl_program *program) {
  TL_FOR_EACH_STEP(program, step) {
    follow_merges(step->inputs, step->num_inputs);
    tl_value *input = first_computed_input(step);
    if (input) merge_or_list(step, input);
  }
  follow_merges(program->fetches, program->request.num_fetches);
}
