/* Counts the use of each form of chain, and runs the much-used ones as generated loops. */
#include <string.h>

#include "chains/uncalled.h"
#include "chains/walk.h"
#include "codegen/chain_loop.h"

enum {
  /* Interpreting so many elements of one term takes a millisecond, and compiling half of that. */
  LEAST_INTERPRETED = 8 << 20,
  MOST_FORMS = 48,
  MOST_FORM_TERMS = 32,
  MOST_CODE_BYTES = 16 << 10,
  /* The engine swaps in optimised code only between calls. */
  MOST_ELEMENTS_A_CALL = 1 << 16,
};

/* All that the code depends on. */
typedef struct chain_form {
  size_t count;
  struct {
    uint8_t primitive;
    uint8_t dtype;
    uint8_t operands[TL_MOST_OPERANDS];
    bool is_repeated;
  } terms[MOST_FORM_TERMS];
} chain_form;

typedef struct known_form {
  chain_form form;
  uint64_t last_use;
  uint64_t work; /* elements of computed terms, so far */
  uint32_t id;
  size_t lanes; /* 0 if it is to be interpreted */
} known_form;

/* Only a binary with a host uses these, and it has one context. */
static known_form known[MOST_FORMS];
static uint64_t uses;

/* Gives the number of computed terms. */
static size_t describe(chain_form *form, const tl_blocks *work) {
  size_t computed = 0;
  *form = (chain_form){(size_t)work->expression->count};
  for (size_t i = 0; i < form->count; i++) {
    const tl_term *term = &work->expression->terms[i];
    form->terms[i].primitive = (uint8_t)term->primitive;
    form->terms[i].dtype = (uint8_t)term->dtype;
    form->terms[i].is_repeated = work->places[i].source == TL_REPEATED;
    if (term->primitive) memcpy(form->terms[i].operands, term->operands, TL_MOST_OPERANDS);
    computed += work->places[i].source == TL_COMPUTED;
  }
  return computed;
}

/* A new form takes the place of the one that has been unused for longest. */
static known_form *entry_for(const chain_form *form, const tl_blocks *work) {
  size_t bytes = form->count * sizeof *form->terms;
  known_form *stalest = known;
  for (known_form *code = known; code < known + MOST_FORMS; code++) {
    if (code->form.count == form->count && !memcmp(code->form.terms, form->terms, bytes))
      return code;
    if (code->last_use < stalest->last_use) stalest = code;
  }
  *stalest = (known_form){*form, .id = tl_new_code_id(), .lanes = tl_chain_lanes(work)};
  return stalest;
}

static tl_chain_code find_code(const tl_blocks *work, size_t size) {
  if (!tl_has_host || work->expression->count > MOST_FORM_TERMS) return (tl_chain_code){0};
  chain_form form;
  size_t computed = describe(&form, work);
  known_form *code = entry_for(&form, work);
  code->last_use = ++uses;
  code->work += (uint64_t)size * computed;
  bool pays = code->lanes && code->work >= LEAST_INTERPRETED;
  return (tl_chain_code){(int)(code - known), pays ? code->id : 0};
}

typedef struct chain_feed {
  tl_loop_feed loop;
  tl_block_walk *walk;
  size_t lanes;
  size_t entries; /* to enter at once */
  size_t left;    /* elements */
  size_t pause;   /* how many are to be left when the call ends */
} chain_feed;

/* Computes the elements after the last whole vector, by the terms' own loops. */
static void finish_block(const tl_block_walk *walk, size_t done, size_t count) {
  const tl_blocks *work = walk->work;
  int last = work->expression->count - 1;
  tl_operand rests[TL_MOST_TERMS];
  for (int i = 0; i <= last; i++) {
    bool is_computed = work->places[i].source == TL_COMPUTED;
    rests[i] = walk->operands[i];
    if (!is_computed || i == last) rests[i].data += done * work->places[i].width * rests[i].moves;
    if (is_computed) tl_run_term(work, i, rests, count - done);
  }
}

static int32_t next_vectors(tl_callback *callback) {
  chain_feed *feed = (chain_feed *)callback;
  tl_block_walk *walk = feed->walk;
  while (feed->left > feed->pause) {
    size_t count = tl_enter_block(walk, TL_MIN(feed->entries, feed->left / walk->work->entry_size));
    size_t whole = count & ~(feed->lanes - 1);
    feed->left -= count;
    if (whole < count) finish_block(walk, whole, count);
    if (whole) return (int32_t)(whole / feed->lanes);
  }
  return 0;
}

static int32_t compile_and_run(const known_form *code, chain_feed *feed) {
  uint8_t room[2][MOST_CODE_BYTES];
  tl_bytes_out body = {room[0], MOST_CODE_BYTES};
  tl_bytes_out module = {room[1], MOST_CODE_BYTES};
  tl_write_chain_loop(&module, &body, feed->walk->work);
  if (body.length > body.capacity || module.length > module.capacity) return TL_CODE_REFUSED;
  return tl_host_run_code(code->id, module.data, module.length, (int32_t)(uintptr_t)feed);
}

/* Without buffers to fill, the loop can take many blocks as one. */
static size_t entries_at_once(const tl_blocks *work) {
  for (int i = 0; i < work->expression->count; i++) {
    if (work->places[i].source == TL_SPREAD) return work->block_entries;
  }
  return MOST_ELEMENTS_A_CALL / work->entry_size;
}

static bool run_code(tl_chain_code found, tl_block_walk *walk, size_t count) {
  known_form *code = &known[found.slot];
  if (code->id != found.id) return false;
  chain_feed feed = {
      {{next_vectors}, walk->operands}, walk, code->lanes, entries_at_once(walk->work), count};
  while (code->lanes && feed.left) {
    feed.pause = feed.left - TL_MIN(feed.left, MOST_ELEMENTS_A_CALL);
    int32_t outcome = tl_host_run_code(code->id, NULL, 0, (int32_t)(uintptr_t)&feed);
    if (outcome == TL_CODE_UNKNOWN) outcome = compile_and_run(code, &feed);
    if (outcome == TL_CODE_REFUSED) code->lanes = 0;
  }
  return !feed.left;
}

const tl_op_def tl_generated_chain_ops[] = {
    {TL_UNCALLED_OP("_GeneratedChain"),
     .service = &(const tl_chain_generator){find_code, run_code}},
    {0},
};
