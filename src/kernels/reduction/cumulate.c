#include "kernels/reduction/cumulate.h"

#include "kernels/elementwise/elementwise_op.h"
#include "kernels/fill.h"
#include "kernels/simd.h"

/* From this many adjacent series, one call of a primitive a frame beats walking them one by one. */
enum { LEAST_ABREAST = 16 };
/* Series that share cache lines take turns after this many frames. */
enum { TILE_FRAMES = 32 };

static bool goes_abreast(const tl_cumulation *job) {
  return job->shape.inner >= LEAST_ABREAST || tl_dtype_in(job->dtype, TL_COMPLEXES);
}

TL_NOINLINE tl_dtype tl_cumulation_state(const tl_cumulation *job) {
  return goes_abreast(job)                    ? job->dtype
         : tl_dtype_in(job->dtype, TL_FLOATS) ? TL_FLOAT64
                                              : TL_INT64;
}

/* Some frames of one series, or of `count` adjacent ones. The step is in bytes, and may wrap. */
typedef struct stretch {
  char *out;
  const char *in;
  size_t step;
  size_t frames;
} stretch;

#define AT(type, base, offset) (*(type *)((base) + (ptrdiff_t)(offset)))

static void walk_abreast(const tl_cumulation *job, stretch run, void *state, size_t count) {
  tl_loop *loop =
      tl_find_loop(job->kind == TL_RUNNING_SUM ? TL_PRIMITIVE_ADD : TL_PRIMITIVE_MUL, job->dtype);
  size_t bytes = count * tl_width(job->dtype);
  const char *previous = state;
  for (size_t at = 0; run.frames; run.frames--, at += run.step) {
    char *out = &AT(char, run.out, at);
    if (job->exclusive) {
      if (!at) tl_copy(out, state, bytes);
      out = run.frames > 1 ? out + (ptrdiff_t)run.step : state;
    }
    loop(out, (tl_operand[]){{previous, 1}, {&AT(const char, run.in, at), 1}}, bytes);
    previous = out;
  }
  if (previous != state) tl_copy(state, previous, bytes);
}

static void walk_integers(const tl_cumulation *job, stretch run, uint64_t *state) {
  bool wide = job->dtype == TL_INT64, adds = job->kind == TL_RUNNING_SUM;
  uint64_t y = *state, late = job->exclusive;
  for (size_t at = 0; run.frames; run.frames--, at += run.step) {
    uint64_t x = wide ? AT(const uint64_t, run.in, at) : AT(const uint32_t, run.in, at), before = y;
    y = adds ? y + x : y * x;
    if (wide) {
      AT(uint64_t, run.out, at) = late ? before : y;
    } else {
      AT(uint32_t, run.out, at) = (uint32_t)(late ? before : y);
    }
  }
  *state = y;
}

TL_INLINE void walk_floats(tl_recurrence kind, bool wide, bool exclusive, stretch run,
                           double *state) {
  double y = *state;
  for (size_t at = 0; run.frames; run.frames--, at += run.step) {
    double before = y;
    double x = wide ? AT(const double, run.in, at) : AT(const float, run.in, at);
    y = kind == TL_RUNNING_SUM ? y + x : y * x;
    if (wide) {
      AT(double, run.out, at) = exclusive ? before : y;
    } else {
      AT(float, run.out, at) = (float)(exclusive ? before : y);
    }
  }
  *state = y;
}

/* The common kind gets a loop with fewer branches. */
static void walk_one(const tl_cumulation *job, stretch run, void *state) {
  bool wide = job->dtype == TL_FLOAT64;
  if (!tl_dtype_in(job->dtype, TL_FLOATS)) {
    walk_integers(job, run, state);
  } else if (job->kind == TL_RUNNING_SUM && !job->exclusive) {
    walk_floats(TL_RUNNING_SUM, wide, false, run, state);
  } else {
    walk_floats(job->kind, wide, job->exclusive, run, state);
  }
}

static void cumulate_task(void *shared, size_t begin, size_t end, int worker) {
  const tl_cumulation *job = shared;
  size_t length = job->shape.length, inner = job->shape.inner, width = tl_width(job->dtype);
  size_t stride = inner * width, state_width = tl_width(tl_cumulation_state(job));
  bool abreast = goes_abreast(job);
  stretch run = {.step = job->reverse ? 0 - stride : stride};
  for (size_t count; begin < end; begin += count) {
    size_t column = begin % inner, slab = ((begin - column) * length + column) * width;
    char *state = (char *)job->state + begin * state_width;
    count = TL_MIN(end - begin, inner - column);
    for (size_t done = 0; done < length; done += run.frames) {
      size_t at = slab + (job->reverse ? length - 1 - done : done) * stride;
      run.frames = abreast || inner == 1 ? length : TL_MIN(length - done, (size_t)TILE_FRAMES);
      run.out = (char *)job->out + at;
      run.in = (const char *)job->in + at;
      if (abreast) walk_abreast(job, run, state, count);
      for (size_t j = 0; !abreast && j < count; j++, run.in += width, run.out += width) {
        walk_one(job, run, state + j * state_width);
      }
    }
  }
}

void tl_cumulate(tl_threads *threads, tl_cumulation *job) {
  tl_around shape = job->shape;
  tl_parallel_for(threads, shape.outer * shape.inner, TL_MIN(shape.inner, (size_t)512),
                  3 * shape.length, cumulate_task, job);
}
