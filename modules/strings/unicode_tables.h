/* What Unicode says of each code point's case and general category. */
#pragma once

#include <stdint.h>

/* `count` code points, `step` apart, whose other case lies `shift` away. */
typedef struct tl_case_run {
  int32_t first;
  int32_t shift;
  uint8_t count;
  uint8_t step;
} tl_case_run;

/* Both lists rise. */
typedef struct tl_case_table {
  const tl_case_run *runs;
  int num_runs;
  const uint16_t (*expansions)[4]; /* a code point, and the two or three that it becomes */
  int num_expansions;
} tl_case_table;

/* To that case. */
extern const tl_case_table tl_lower_case;
extern const tl_case_table tl_upper_case;

/* Two letters each. */
extern const char tl_category_names[];
/* From code point 0 on: a length, above five bits that number a category. A 0 ends them. */
extern const uint16_t tl_category_runs[];
