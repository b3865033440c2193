/* An engine that widens pairs of vectors to 256 bits has room for a tile twice as wide, which in
 * any other spills and runs at half the speed. No feature test tells them apart, so the two tiles
 * are timed now and then. They must give the same bits. */
#pragma once

#include <stdint.h>

#include "base/engine.h"

typedef struct tl_tile_trial {
  uint64_t work; /* multiplications since the last trial */
  int trials;
  int votes; /* for the double tile */
} tl_tile_trial;

/* Runs one of the tiles for about 0.1 ms, on data in the first-level cache. */
typedef void tl_tile_sample(bool doubled);

static inline bool tl_favours_double_tiles(const tl_tile_trial *trial) { return trial->votes >= 2; }

/* Counts a product that is about to run, and holds a trial if one is due. Trials grow rarer but
 * never end: the first ones meet code that is not yet optimised, and any may be disturbed. Small
 * products do not count, so that a frame of audio never waits for one. Not for workers. */
static inline void tl_try_tiles(tl_tile_trial *trial, uint64_t multiplications,
                                tl_tile_sample *sample) {
  enum { LEAST_WORK = 1 << 19, FIRST_WAIT_BITS = 27, MOST_DOUBLINGS = 8, MOST_VOTES = 4 };
  /* A longer sample was interrupted, or the clock is too coarse. */
  const double longest_ms = 0.9;
  if (multiplications < LEAST_WORK || !tl_engine_clock || tl_engine_spills) return;
  trial->work += multiplications;
  if (!(trial->work >> (FIRST_WAIT_BITS + trial->trials))) return;
  trial->work = 0;
  if (trial->trials < MOST_DOUBLINGS) trial->trials++;
  do {
    double start = tl_engine_clock();
    sample(false);
    double middle = tl_engine_clock();
    sample(true);
    double single = middle - start, doubled = tl_engine_clock() - middle;
    if (single <= 0 || single > longest_ms) return;
    /* The margin lets equal counts of a coarse clock's ticks tie, however they were rounded. */
    if (doubled > 1.01 * single) {
      if (trial->votes) trial->votes--;
      return;
    }
    if (trial->votes < MOST_VOTES) trial->votes++;
  } while (trial->votes < MOST_VOTES);
}
