/* The inner loops of every reduction. A fold takes elements of one dtype into totals of another,
 * which for sums is 64 bits wide. */
#pragma once

#include "base/dtype.h"

/* Totals are read and written in whole vectors, so this many bytes must follow the last. */
enum { TL_FOLD_PADDING = 64 };

/* How many float32 additions run in a chain before float64 takes over. With the two that join the
 * lanes and the last rounding, the error stays under 16 x 2^-24 of the sum of magnitudes. */
enum { TL_FLOAT_CHAIN = 12 };

typedef enum tl_fold_kind {
  TL_FOLD_SUM_F32,
  TL_FOLD_SUM_F64,
  TL_FOLD_NAN_SUM_F64,
  TL_FOLD_SHORT_SUM_F32, /* of at most TL_FLOAT_CHAIN terms, so totals stay float32 */
  TL_FOLD_SUM_U8,
  TL_FOLD_SUM_U16,
  TL_FOLD_SUM_I32,
  TL_FOLD_SUM_I64,
  TL_FOLD_PROD_F32,
  TL_FOLD_PROD_F64,
  TL_FOLD_PROD_I64,
  TL_FOLD_PROD_C128,
  TL_FOLD_MAX_BOOL,
  TL_FOLD_MAX_I8,
  TL_FOLD_MAX_I16,
  TL_FOLD_MAX_I32,
  TL_FOLD_MAX_I64,
  TL_FOLD_MAX_F32,
  TL_FOLD_MAX_F64,
  TL_FOLD_NAN_MAX_F64,
  TL_FOLD_MIN_F32,
  TL_FOLD_KINDS,
} tl_fold_kind;

/* Maxima and sums of narrow integers first XOR each element with `flip`, a pattern of 8 bytes.
 * That trades signed for unsigned and turns minima into maxima, so that one loop serves four. The
 * extremes of float32 do without, and are a fifth faster for it. */
typedef struct tl_fold {
  /* Sets totals[r] from row r, for rows that are adjacent and not empty. */
  void (*rows)(void *totals, const void *in, size_t rows, size_t length, uint64_t flip);
  /* Takes in[r * stride + j] into totals[j], for every row r and every j below `count`. */
  void (*columns)(void *totals, const void *in, size_t rows, size_t stride, size_t count,
                  uint64_t flip);
  uint8_t width;
  uint8_t total_width;
  uint8_t merge; /* the kind that folds these totals further */
} tl_fold;

extern const tl_fold tl_folds[TL_FOLD_KINDS];

/* Sets totals to those of no elements. */
void tl_fold_start(tl_fold_kind kind, void *totals, size_t count);
