/* A relay runs several cheap float32 maps on a dozen vectors at a time, which pass from
 * one map to the next in registers. The bits are those of the maps' own loops. */
#pragma once

#include "kernels/maps/map.h"

/* With eight vectors, a chain of six maps took 10% longer. More would not fit the registers. */
enum { TL_RELAY_ELEMENTS = 48 };
enum { TL_MOST_LEGS_A_MAP = 3 };

typedef struct tl_leg {
  int action;
  const tl_operand *operand;
  const char *data; /* the operand's, in the current run */
} tl_leg;

/* Writes a relay leg by leg. It starts with `next` set and `held` NULL. */
typedef struct tl_relay_writer {
  tl_leg *next;
  const tl_operand *held; /* what the registers hold */
} tl_relay_writer;

bool tl_can_relay(tl_map map);
/* Adds result = map(a, b); a map of one operand has it as both. Operands are borrowed, and may get
 * other data between runs, but not start or stop moving. Only the next map can read a result that
 * is not stored. */
void tl_relay_add(tl_relay_writer *writer, tl_map map, const tl_operand *result,
                  const tl_operand *a, const tl_operand *b);
/* Stores the latest result. Once a relay `ends`, the writer may start another. */
void tl_relay_store(tl_relay_writer *writer, bool ends);

/* `count` is a multiple of TL_RELAY_ELEMENTS, and not 0. */
void tl_relay_run(tl_leg *legs, size_t count);
