/* Pike's machine: every way to match advances by one character at a time, in order of priority, and
 * of the ways that reach one instruction only the first goes on. */
#include <string.h>

#include "strings/regex/regex.h"
#include "strings/unicode.h"

/* Those that wait at a class, or have matched. */
typedef struct thread_list {
  int count;
  int *places;
  size_t *marks; /* `num_marks` for each */
} thread_list;

/* An instruction to visit or, with no `place`, a mark to put back. */
typedef struct task {
  int place;
  int mark;
  size_t value;
} task;

typedef struct machine {
  const tl_regex *regex;
  tl_bytes text;
  size_t num_marks;
  uint64_t round;
  uint64_t *visited; /* by instruction, in which round */
  task *tasks;
  thread_list lists[2];
} machine;

static machine *new_machine(tl_regex *regex) {
  size_t size = (size_t)regex->size;
  size_t num_marks = 2 * (size_t)TL_MIN(regex->num_groups + 1, TL_REGEX_GROUPS);
  size_t each = sizeof(uint64_t) + 2 * (sizeof(task) + num_marks * sizeof(size_t) + sizeof(int));
  machine *it = tl_alloc_zeroed(regex->env, sizeof *it + size * each);
  if (!it) return NULL;
  *it = (machine){regex, .num_marks = num_marks, .visited = (uint64_t *)(it + 1)};
  it->tasks = (task *)(it->visited + size);
  size_t *marks = (size_t *)(it->tasks + 2 * size);
  int *places = (int *)(marks + 2 * size * num_marks);
  it->lists[0] = (thread_list){0, places, marks};
  it->lists[1] = (thread_list){0, places + size, marks + size * num_marks};
  return it;
}

static bool is_word_at(tl_bytes text, size_t at) {
  int letter = at < text.size ? (uint8_t)text.data[at] : 0;
  return letter == '_' || (letter >= '0' && letter <= '9') ||
         ((letter | 32) >= 'a' && (letter | 32) <= 'z');
}

static bool holds(tl_regex_place place, tl_bytes text, size_t at) {
  switch (place) {
  case TL_AT_START: return !at;
  case TL_AT_END: return at == text.size;
  case TL_AT_LINE_START: return !at || text.data[at - 1] == '\n';
  case TL_AT_LINE_END: return at == text.size || text.data[at] == '\n';
  default: return (is_word_at(text, at - 1) != is_word_at(text, at)) == (place == TL_AT_BOUNDARY);
  }
}

/* Adds the threads that `first` leads to without taking a character. It leaves `marks` as they
 * were. */
static void add_threads(machine *it, thread_list *list, int first, size_t *marks, size_t at) {
  task *top = it->tasks;
  *top++ = (task){first};
  while (top > it->tasks) {
    task next = *--top;
    int place = next.place;
    if (place < 0) marks[next.mark] = next.value;
    if (place < 0 || it->visited[place] == it->round) continue;
    it->visited[place] = it->round;
    const tl_regex_instruction *step = &it->regex->program[place];
    switch (step->opcode) {
    case TL_REGEX_SPLIT:
      *top++ = (task){place + step->b};
      *top++ = (task){place + step->a};
      break;
    case TL_REGEX_JUMP: *top++ = (task){place + step->a}; break;
    case TL_REGEX_SAVE:
      *top++ = (task){-1, step->a, marks[step->a]};
      *top++ = (task){place + 1};
      marks[step->a] = at;
      break;
    case TL_REGEX_ASSERT:
      if (holds((tl_regex_place)step->a, it->text, at)) *top++ = (task){place + 1};
      break;
    default:
      memcpy(list->marks + (size_t)list->count * it->num_marks, marks,
             it->num_marks * sizeof *marks);
      list->places[list->count++] = place;
    }
  }
}

static bool is_in_ranges(const tl_regex *regex, const tl_regex_instruction *step, int32_t point) {
  for (int i = step->a; i < step->b; i++) {
    if (point >= regex->ranges[i].first && point <= regex->ranges[i].last) return true;
  }
  return false;
}

static bool takes(const tl_regex *regex, const tl_regex_instruction *step, int32_t point) {
  if (point == TL_MALFORMED) return false;
  bool is_member = is_in_ranges(regex, step, point);
  if (!is_member && step->ignores_case) {
    int32_t upper = tl_change_case(&tl_upper_case, point);
    is_member = is_in_ranges(regex, step, upper) ||
                is_in_ranges(regex, step, tl_change_case(&tl_lower_case, upper));
  }
  return is_member != step->negated;
}

tl_code tl_regex_search(tl_regex *regex, tl_bytes text, size_t start, bool whole,
                        tl_regex_match *match, bool *found) {
  if (!regex->threads) regex->threads = new_machine(regex);
  machine *it = regex->threads;
  TL_TRY_ALLOC(it);
  thread_list *now = &it->lists[0];
  thread_list *next = &it->lists[1];
  tl_regex_match unmarked;
  memset(&unmarked, 0xff, sizeof unmarked);
  *match = unmarked;
  *found = false;
  it->text = text;
  it->round++;
  now->count = 0;
  for (size_t at = start, after = start;; at = after) {
    if (!*found && (!whole || at == start)) add_threads(it, now, 0, unmarked.marks, at);
    int32_t point = at < text.size ? tl_utf8_next(text, &after) : TL_MALFORMED;
    it->round++;
    next->count = 0;
    for (int i = 0; i < now->count; i++) {
      const tl_regex_instruction *step = &regex->program[now->places[i]];
      size_t *marks = now->marks + (size_t)i * it->num_marks;
      if (step->opcode == TL_REGEX_CLASS) {
        if (takes(regex, step, point)) add_threads(it, next, now->places[i] + 1, marks, after);
      } else if (!whole || at == text.size) {
        memcpy(match->marks, marks, it->num_marks * sizeof *marks);
        *found = true;
        break;
      }
    }
    if (at == text.size || (!next->count && (*found || whole))) return TL_OK;
    thread_list *done = now;
    now = next;
    next = done;
  }
}
