/* The marks on a tape at which the backward pass asks its caller for a gradient. */
#include "gradients/tape.h"

/* The latest entry, if it gave `output`. A tape does not record what does not vary for it. */
static tl_tape_entry *mark_of(const tl_tape *tape, tl_handle output) {
  tl_tape_entry *entry = tape->latest;
  return entry && entry->values[entry->num_inputs] == tl_tape_find(tape, output) ? entry : NULL;
}

void tl_mark_custom_gradient(tl_context *context, tl_handle output, int custom) {
  for (tl_observer *it = context->env->observer; it; it = it->next) {
    tl_tape_entry *mark = mark_of((tl_tape *)it, output);
    if (mark) mark->custom = custom;
  }
}

/* Notes that `value` goes into the value of `mark`, and says whether the mark hides it. */
static bool visit(const tl_tape_entry *mark, tl_tape_value *value, size_t start) {
  value->serves = mark;
  if (!value->varies || value->position >= start) return false;
  for (int i = 1; i < mark->num_inputs; i++) {
    if (mark->values[i] == value) return false;
  }
  return true;
}

bool tl_mark_hides_tensor(tl_tape *tape, tl_handle output, size_t start) {
  const tl_tape_entry *mark = mark_of(tape, output);
  if (!mark) return false;
  if (visit(mark, mark->values[0], start)) return true;
  for (const tl_tape_entry *entry = mark->earlier; entry; entry = entry->earlier) {
    tl_tape_value *const *outputs = entry->values + entry->num_inputs;
    if (outputs[0]->position < start) break;
    bool serves = false;
    for (int i = 0; i < entry->num_outputs; i++) serves |= outputs[i]->serves == mark;
    for (int i = 0; serves && i < entry->num_inputs; i++) {
      if (visit(mark, entry->values[i], start)) return true;
    }
  }
  return false;
}
