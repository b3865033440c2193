/* A moving quantile in O(log window) a row. One heap has the values up to the quantile and another
 * the rest, so that the two it lies between are at their tops. */
#include "distributions/kernels/merge_sort.h"
#include "distributions/kernels/select.h"
#include "kernels/wide.h"
#include "series/kernels/lanes.h"
#include "series/kernels/rolling.h"

/* Four children share a cache line, and are compared with no branch. */
enum { CHILDREN = 4 };
/* Beyond one a row: for each heap, a value in passing and the blank children of its last. */
enum { SPARE_NODES = 2 * (CHILDREN + 2) };

enum { LOW, HIGH };

/* Both heaps have their largest key on top, since those of HIGH are inverted. A blank key is 0. */
typedef struct node {
  uint64_t key;
  uint64_t slot; /* of its row, in the ring */
} node;

typedef struct heaps_state {
  tl_span rows;
  uint32_t sizes[2];
  node nodes[]; /* and then the ring */
} heaps_state;

typedef struct heaps {
  node *tops[2];
  uint32_t *sizes;
  uint32_t *ring; /* for each row, how many bytes into the state its node is; 0 for NaN */
  uint32_t mask;
  char *base;
} heaps;

static heaps heaps_in(const heaps_state *given, uint32_t capacity, double q) {
  heaps_state *state = (heaps_state *)given;
  return (heaps){{state->nodes, state->nodes + (size_t)(q * capacity) + SPARE_NODES / 2},
                 state->sizes,
                 (uint32_t *)(state->nodes + capacity + SPARE_NODES),
                 capacity - 1,
                 (char *)state};
}

TL_INLINE void put(const heaps *both, node *place, node item) {
  *place = item;
  both->ring[(size_t)item.slot] = (uint32_t)((char *)place - both->base);
}

/* These put an item into the hole at `at`, or wherever above or below it the item belongs. */
TL_INLINE void sift_up(const heaps *both, node *heap, size_t at, node item) {
  for (size_t parent; at && heap[parent = (at - 1) / CHILDREN].key < item.key; at = parent) {
    put(both, heap + at, heap[parent]);
  }
  put(both, heap + at, item);
}

TL_INLINE void sift_down(const heaps *both, node *heap, size_t size, size_t at, node item) {
  for (size_t child; (child = CHILDREN * at + 1) < size; at = child) {
    uint64_t a = heap[child].key, b = heap[child + 1].key;
    uint64_t c = heap[child + 2].key, d = heap[child + 3].key;
    uint64_t left = TL_MAX(a, b), right = TL_MAX(c, d);
    if (TL_MAX(left, right) <= item.key) break;
    child += right > left ? 2U + (d > c) : b > a;
    put(both, heap + at, heap[child]);
  }
  put(both, heap + at, item);
}

TL_INLINE void fill_hole(const heaps *both, int side, size_t at, node item) {
  node *heap = both->tops[side];
  if (at && heap[(at - 1) / CHILDREN].key < item.key) {
    sift_up(both, heap, at, item);
  } else {
    sift_down(both, heap, both->sizes[side], at, item);
  }
}

TL_INLINE node inverted(node item) { return (node){~item.key, item.slot}; }

/* Puts an item, keyed for that side, into a hole there. If it belongs on the other side, the top
 * of that comes over. */
TL_INLINE void replace(const heaps *both, int side, size_t at, node item) {
  node *other = both->tops[!side], top = *other;
  if (~item.key < top.key) {
    sift_down(both, other, both->sizes[!side], 0, inverted(item));
    item = inverted(top);
  }
  fill_hole(both, side, at, item);
}

static TL_NOINLINE void remove_node(const heaps *both, int side, size_t at) {
  node *last = both->tops[side] + --both->sizes[side], item = *last;
  last->key = 0;
  if (at != both->sizes[side]) fill_hole(both, side, at, item);
}

/* How many of that many values belong in LOW. */
TL_INLINE uint32_t low_size(uint32_t count, double q) {
  return count ? (uint32_t)(q * (count - 1)) + 1 : 0;
}

/* Lets the oldest row leave, or `entering` come in, or both. Its key is 0 for NaN. */
TL_INLINE void exchange(const heaps *both, double q, uint32_t leaving, node entering) {
  uint32_t *sizes = both->sizes;
  int side;
  size_t at;
  if (leaving) {
    node *hole = (node *)(both->base + leaving);
    side = hole >= both->tops[HIGH];
    at = (size_t)(hole - both->tops[side]);
  }
  if (leaving && !entering.key) {
    /* The side that must shrink gives up its top, which fills the hole if that is on the other. */
    int shrinking = sizes[LOW] == low_size(sizes[LOW] + sizes[HIGH] - 1, q);
    entering = inverted(*both->tops[shrinking]);
    remove_node(both, shrinking, shrinking == side ? at : 0);
    if (shrinking == side) return;
  } else if (entering.key) {
    if (!leaving) {
      side = sizes[LOW] == low_size(sizes[LOW] + sizes[HIGH] + 1, q);
      at = sizes[side]++;
    }
    entering.key ^= 0 - (uint64_t)side;
  } else {
    return;
  }
  replace(both, side, at, entering);
}

TL_INLINE double value_of(uint64_t key) { return (tl_wide){.integer = tl_float_of_key(key)}.real; }

static void roll_quantile(const tl_walk *walk, const tl_lanes *lanes, void *memory,
                          const tl_tile *tile) {
  const tl_rolling *job = (const tl_rolling *)walk;
  heaps_state *state = memory;
  const heaps both = heaps_in(state, job->capacity, job->q);
  tl_span rows = state->rows;
  const char *in = lanes->in + (rows.end - job->rows_before) * lanes->step;
  char *out = lanes->out + tile->first * lanes->step;
  for (const tl_span *span = tile->spans;; span++, out += lanes->step) {
    while (rows.begin != span->begin || rows.end != span->end) {
      bool leaves = rows.begin != span->begin && rows.begin != rows.end;
      uint32_t leaving = leaves ? both.ring[rows.begin++ & both.mask] : 0;
      node entering = {0};
      if (rows.end != span->end) {
        tl_wide x = {walk->wide ? *(const double *)in : *(const float *)in};
        entering = (node){isnan(x.real) ? 0 : tl_key_of_float(x.integer), rows.end++ & both.mask};
        both.ring[(size_t)entering.slot] = 0;
        in += lanes->step;
      }
      exchange(&both, job->q, leaving, entering);
    }
    if (span == tile->spans + tile->count) break;
    double count = (int32_t)(state->sizes[LOW] + state->sizes[HIGH]), y = NAN;
    if (count >= job->enough) {
      y = tl_blend(value_of(both.tops[LOW]->key), value_of(~both.tops[HIGH]->key),
                   job->q * (count - 1) - (int32_t)(state->sizes[LOW] - 1));
    }
    if (walk->wide) {
      *(double *)out = y;
    } else {
      *(float *)out = (float)y;
    }
  }
  state->rows = rows;
}

static void move_heaps(const tl_rolling *job, void *to, const void *from, uint32_t old_capacity,
                       tl_span held) {
  *(heaps_state *)to = *(const heaps_state *)from;
  heaps old = heaps_in(from, old_capacity, job->q), new = heaps_in(to, job->capacity, job->q);
  for (uint32_t row = held.begin; row != held.end; row++) {
    uint32_t place = old.ring[row & old.mask];
    if (!place) continue;
    const node *item = (node *)(old.base + place);
    int side = item >= old.tops[HIGH];
    put(&new, new.tops[side] + (item - old.tops[side]), (node){item->key, row & new.mask});
  }
}

void tl_choose_rolling_quantile(tl_rolling *job) {
  job->walk.advance = roll_quantile;
  job->walk.lanes = 1;
  job->walk.cost = 200;
  job->fixed_bytes = sizeof(heaps_state) + SPARE_NODES * sizeof(node);
  job->row_bytes = sizeof(node) + sizeof(uint32_t);
  job->move = move_heaps;
}
