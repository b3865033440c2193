/* Sparse constants. Some axes are cut into blocks, which adds an axis for each; all the axes are
 * then walked in a given order, as levels. A level is dense, or lists the indices that it has under
 * each position of the level before, as compressed rows do. */
#include <string.h>

#include "tflite/file/reader.h"

enum { MOST_LEVELS = 2 * TL_MAX_RANK };

typedef struct level {
  bool sparse;
  size_t length, stride; /* in the dense tensor */
  tl_vector segments, indices;
} level;

typedef struct walk {
  tl_flat *file;
  level levels[MOST_LEVELS];
  size_t num_levels;
  const tl_tensor *values;
  size_t taken;
  tl_tensor *dense;
  uint64_t steps_left;
} walk;

/* The union of vectors of int32, uint16 and uint8. */
static tl_vector read_indices(tl_flat *file, tl_table table, int field) {
  int64_t type = tl_flat_integer(file, table, field, 1, 0);
  file->damaged |= type < 1 || type > 3;
  return tl_flat_vector(file, tl_flat_table(file, table, field + 1), 0,
                        type == 1   ? 4
                        : type == 2 ? 2
                                    : 1);
}

static size_t index_at(tl_flat *file, tl_vector vector, uint64_t index) {
  return (size_t)((uint64_t)tl_flat_item(file, vector, index) &
                  (((uint64_t)1 << 8 * vector.width) - 1));
}

/* False unless each axis has one level, and the blocks divide their axes. */
static bool read_levels(walk *w, tl_table sparsity) {
  tl_flat *file = w->file;
  tl_vector order = tl_flat_vector(file, sparsity, SPARSITY_TRAVERSAL_ORDER, 4);
  tl_vector blocked = tl_flat_vector(file, sparsity, SPARSITY_BLOCK_MAP, 4);
  tl_vector tables = tl_flat_vector(file, sparsity, SPARSITY_LEVELS, 4);
  size_t rank = (size_t)w->dense->rank;
  w->num_levels = order.count;
  if (order.count > MOST_LEVELS || order.count != rank + blocked.count) return false;
  level axes[TL_MAX_RANK];
  for (size_t axis = 0; axis < rank; axis++)
    axes[axis] = (level){.length = (size_t)w->dense->dims[axis],
                         .stride = tl_extent(w->dense, (int)axis + 1, (int)rank)};
  unsigned seen = 0;
  for (size_t i = order.count; i--;) {
    tl_table table = tl_flat_table_at(file, tables, i);
    size_t axis = index_at(file, order, i);
    if (axis >= order.count || seen >> axis & 1 || (axis < rank) != (i < rank)) return false;
    seen |= 1U << axis;
    level *own = &w->levels[i];
    if (axis < rank) {
      *own = axes[axis];
    } else {
      axis = index_at(file, blocked, axis - rank);
      size_t block = (uint32_t)tl_flat_integer(file, table, LEVEL_DENSE_SIZE, 4, 0);
      if (axis >= rank || !block || axes[axis].length % block) return false;
      *own = (level){.length = block, .stride = axes[axis].stride};
      axes[axis].length /= block;
      axes[axis].stride *= block;
    }
    own->sparse = tl_flat_integer(file, table, LEVEL_IS_SPARSE, 1, 0);
    if (!own->sparse) continue;
    own->segments = read_indices(file, table, LEVEL_SEGMENTS);
    own->indices = read_indices(file, table, LEVEL_INDICES);
  }
  return true;
}

/* `position` counts within the level before, and `offset` in the dense tensor. */
static bool spread(walk *w, size_t depth, uint64_t position, size_t offset) {
  if (!w->steps_left-- || w->file->damaged) return false;
  if (depth == w->num_levels) {
    if (w->taken == w->values->size) return false;
    size_t width = tl_width(w->dense->dtype);
    char *to = (char *)w->dense->data + offset * width;
    const char *from = (const char *)w->values->data + w->taken++ * width;
    while (width--) *to++ = *from++;
    return true;
  }
  const level *own = &w->levels[depth];
  uint64_t first =
      own->sparse ? index_at(w->file, own->segments, position) : position * own->length;
  uint64_t end = own->sparse ? index_at(w->file, own->segments, position + 1) : first + own->length;
  for (uint64_t at = first; at < end; at++) {
    size_t index = own->sparse ? index_at(w->file, own->indices, at) : (size_t)(at - first);
    if (index >= own->length || !spread(w, depth + 1, at, offset + index * own->stride))
      return false;
  }
  return true;
}

void tl_lite_densify(tl_lite *r, tl_table sparsity, const tl_tensor *values, tl_tensor *dense) {
  walk w = {&r->file, .values = values, .dense = dense};
  if (!dense->size) return;
  bool valid = read_levels(&w, sparsity);
  w.steps_left = (uint64_t)dense->size * (w.num_levels + 1);
  if (!valid || !spread(&w, 0, 0, 0))
    tl_lite_reject(r, "the indices of a sparse tensor do not fit it");
}
