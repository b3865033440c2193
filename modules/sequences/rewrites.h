/* Other tools spell what happens along time as loops over lists, as gathers and as reshapes. These
 * rewrites know such steps by what they do, and put in their place ops that are local in time. */
#pragma once

#include "graphs/plan/scan.h"

/* What every loaded graph is given. */
extern const tl_model_rewrites tl_sequence_rewrites;

/* Its parts; see tl_model_rewrites. */
tl_code tl_raise_loop(tl_builder *builder, const tl_added_loop *loop, tl_value **finals);
tl_code tl_hoist_rows(tl_builder *builder, tl_scan_draft *draft);
/* What is read from a list that was made of a tensor (lists.c). */
tl_simplifier tl_see_through_lists;
/* The rest serve streams alone. A Gather that cuts frames, and a Sum that overlaps them (frames.c).
 */
tl_simplifier tl_find_framing;
tl_simplifier tl_find_overlap;
/* A Gather and a Concat that pad (edges.c). */
tl_simplifier tl_find_edge_padding;
tl_simplifier tl_find_joined_padding;
/* A bilinear resize by a power of two (upsampling.c). */
tl_simplifier tl_find_linear_upsampling;
/* A Range of floats up to the length of time, or a Cast of one of integers; and a Fill to the shape
 * of the frames (lengths.c). */
tl_simplifier tl_find_positions;
tl_simplifier tl_find_filled_frames;
/* A Pack of one function of each row of a tensor (unrolled.c). */
tl_simplifier tl_find_unrolled_map;
