/* A routine runs several cheap float32 primitives on a dozen vectors at a time, which pass from
 * one primitive to the next in registers. The bits are those of the primitives' own loops. */
#pragma once

#include "kernels/elementwise/elementwise_op.h"

/* With eight vectors, a chain of six primitives took 10% longer. More would not fit the registers.
 */
enum { TL_ROUTINE_ELEMENTS = 48 };
enum { TL_MOST_INSTRUCTIONS_A_PRIMITIVE = 3 };

typedef struct tl_instruction {
  int action;
  const tl_operand *operand;
  const char *data; /* the operand's, in the current run */
} tl_instruction;

/* Writes a routine instruction by instruction. It starts with `next` set and `held` NULL. */
typedef struct tl_routine_writer {
  tl_instruction *next;
  const tl_operand *held; /* what the registers hold */
} tl_routine_writer;

bool tl_can_interpret(tl_primitive primitive);
/* Adds result = primitive(a, b); a primitive of one operand has it as both. Operands are borrowed,
 * and may get other data between runs, but not start or stop moving. Only the next primitive can
 * read a result that is not stored. */
void tl_routine_add(tl_routine_writer *writer, tl_primitive primitive, const tl_operand *result,
                    const tl_operand *a, const tl_operand *b);
/* Stores the latest result. Once a routine `ends`, the writer may start another. */
void tl_routine_store(tl_routine_writer *writer, bool ends);

/* `count` is a multiple of TL_ROUTINE_ELEMENTS, and not 0. */
void tl_routine_run(tl_instruction *instructions, size_t count);
