/* The functions that the formulas of several families share. */
#include "gradients/rule.h"

const tl_rule tl_shared_functions[] = {
    {"count_to", "n", "Range(0, n, 1)"},
    {"zeros", "v", "Fill(shape(v), like(0, v))"},
    {"total", "v", "Sum(v, count_to(rank(v)))"},
    {"column", "v", "Reshape(v, [size(v), 1])"},
    {"flat", "v", "Reshape(v, [size(v)])"},
    {"shape_with", "v|axis|n", "[shape(v)[:at], n, shape(v)[at + 1:]]; at = axis_in(v, axis)"},
    /* A vector, ready to broadcast along an axis of `of`. */
    {"along", "v|of|axis", "Reshape(v, [size(v), Fill([rank(of) - 1 - axis_in(of, axis)], 1)])"},
    {"inverse_order", "order", "ScatterNd(column(order), count_to(size(order)), [size(order)])"},
    {"swap_axes", "v|a|b",
     "i == j ? v : Transpose(v, count_to(rank(v)) + (j - i) * (marks(v, i) - marks(v, j)));"
     "i = axis_in(v, a); j = axis_in(v, b)"},
    {"transposed", "m", "swap_axes(m, -1, -2)"},
    {"pad_ends", "v|before|after", "Pad(v, Pack(before, after, axis = 1))"},
    {"pad_axis", "v|axis|before|after",
     "pad_ends(v, marks(v, axis) * before, marks(v, axis) * after)"},
    {"slice_axis", "v|axis|start|n", "Slice(v, marks(v, axis) * start, shape_with(v, axis, n))"},
    /* Cut short, or filled up with zeros. */
    {"resize_axis", "v|axis|n",
     "slice_axis(pad_axis(v, axis, 0, Maximum(n - dim(v, axis), 0)), axis, 0, n)"},
    /* For an op that only moves elements: run it on their places, which count from 1, and the
     * result says where each gradient goes. Whatever it fills in must be 0. */
    {"places", "v", "Reshape(Range(1, size(v) + 1, 1), shape(v))"},
    {"send_back", "v|moved|to",
     "Reshape(ScatterNd(column(moved), flat(v), [size(to) + 1])[1:], shape(to))"},
    /* The adjoint of taking, for each element, the one at `indices` along an axis. */
    {"put_along", "v|indices|axis|to",
     "swap_axes(Reshape(ScatterNd(column(at), flat(swap_axes(v, axis, -1)), [size(to)]), sizes),"
     "          axis, -1);"
     "sizes = shape(swap_axes(to, axis, -1));"
     "rows = Reshape(count_to(Prod(sizes[:-1], 0)), [sizes[:-1], 1]);"
     "at = rows * dim(to, axis) + int32(swap_axes(indices, axis, -1))"},
    {0},
};
