/* Fourier transforms and filters. */
#include "gradients/rule.h"

#define FILTER_INPUTS "x|axis|sections|initial"

/* The state that a steady input leaves is that of a filter at rest, about that input. */
static const tl_rule steady_filter = {
    "", FILTER_INPUTS,
    "same = Self(x - start, axis, sections, initial, steady = 0) + like(gain, x) * start;"
    "start = slice_axis(x, axis, @reverse ? dim(x, axis) - 1 : 0, 1);"
    "sums = Sum(Reshape(sections, [dim(sections, 0), 2, -1]), 2);"
    "gain = Prod(Transpose(sums, [1, 0])[0] / Transpose(sums, [1, 0])[1], 0)"};

/* By halves, since each use of this rule within itself takes room on the stack. */
static const tl_rule cascade = {
    "", FILTER_INPUTS,
    "same = Self(Self(x, axis, sections[:n], initial[:n]), axis, sections[n:], initial[n:]);"
    "n = known(dim(sections, 0)) // 2"};

/* a * y = b * x + a[0] * initial, and w is the gradient of either side. */
static const tl_rule one_section = {
    "", FILTER_INPUTS,
    "dx = has_gradient(1) ? no_final() : Self(g, axis, sections, at_rest, reverse = !@reverse);"
    "at_rest = Fill([0], float64(0)); taps = dim(sections, 1) // 2;"
    "poles = ConcatV2(OneHot([0], taps, float64(1), 0), slice_axis(sections, 1, taps, taps), 1);"
    "w = has_gradient(1) ? no_final()"
    "  : Self(forward_in_time(g), axis, poles, at_rest, reverse = 1);"
    "early = Reshape(resize_axis(w, axis, taps - 1), shape(initial));"
    "dinitial = rank(initial) == 1 ? 0 : early * sections[0][taps];"
    "dsections = Reshape([lags(w, forward_in_time(x), taps), -lags(w, forward_in_time(y), taps)],"
    "                    shape(sections)) +"
    "  (rank(initial) == 1 ? 0 : OneHot([taps], 2 * taps, total(early * initial), 0))"};

static void derive_filter(tl_derivation *it) {
  tl_term form = TL_EVALUATE(it, "@steady ? 0 : known(dim(sections, 0)) > 1 ? 1 : 2", "sections",
                             it->inputs[2]);
  const tl_rule *const forms[] = {&steady_filter, &cascade, &one_section};
  tl_derive_by_formula(it, forms[(int)form.number]);
}

const tl_rule tl_signal_rules[] = {
    {"FFT|IFFT|FFT2D|IFFT2D", "x", "dx = Self(g)"},
    {"RFFT", "x|sizes",
     "dx = resize_axis(like(FFT(resize_axis(g, -1, sizes[0])), x), -1, dim(x, -1))"},
    {"RFFT2D", "x|sizes", "dx = resize_plane(like(FFT2D(resize_axis(g, -1, sizes[1])), x), x)"},
    {"IRFFT", "x|sizes", "dx = resize_axis(one_sided(IFFT(like(g, x))), -1, dim(x, -1))"},
    {"IRFFT2D", "x|sizes", "dx = resize_plane(one_sided(IFFT2D(like(g, x))), x)"},
    {"resize_plane", "v|to", "resize_axis(resize_axis(v, -1, dim(to, -1)), -2, dim(to, -2))"},
    /* A frequency also stands for its mirror image, unless it is its own. */
    {"one_sided", "v",
     "resize_axis(v, -1, n // 2 + 1) * (k == 0 | 2 * k == n ? 1 : 2);"
     "n = dim(v, -1); k = count_to(n // 2 + 1)"},

    /* Element i goes to start + i * step, among n zeros. */
    {"space_out", "v|start|step|n",
     "TensorStridedSliceUpdate(Fill(shape_with(v, axis, n), like(0, v)), marks(v, axis) * start,"
     "  shape_with(v, axis, start + dim(v, axis) * step), 1 + marks(v, axis) * (step - 1), v)"},
    /* The sum of late[i + lag] * early[i] over all the series, for each of the first n lags. */
    {"lags", "late|early|n",
     "Convolve(pad_axis(end_to_end(late), 0, 0, n - 1), 0, ReverseV2(end_to_end(early), [0]),"
     "         mode = 'valid')"},
    {"end_to_end", "v", "flat(pad_axis(swap_axes(v, axis, -1), -1, 0, n - 1))"},
    {"Convolve", "x|axis|kernel",
     "dx = Self(whole, axis, ReverseV2(kernel, [0]), mode = 'valid', up = 1, down = @up);"
     "dkernel = lags(whole, space_out(x, 0, @up, n), extra + 1);"
     "extra = size(kernel) - 1; n = dim(x, axis) * @up + extra;"
     "whole = space_out(g, @mode.same ? extra // 2 : @mode.valid ? extra : 0, @down, n)"},
    {"ConvolveFitted", "x|axis|kernel|analysis|synthesis",
     "same = swap_axes(ConcatV2(fitted(0, fit[:half]),"
     "  slice_axis(Convolve(v, -1, kernel, mode = 'same'), -1, half, n - 2 * half),"
     "  fitted(n - taps, fit[taps - half:]), -1), axis, -1);"
     "v = swap_axes(x, axis, -1); n = dim(v, -1); taps = size(kernel); half = taps // 2;"
     "fit = like(MatMul(synthesis, analysis), x)"},
    {"fitted", "start|rows", "Sum(ExpandDims(slice_axis(v, -1, start, taps), -2) * rows, -1)"},
    {"RecursiveFilter", .derive = derive_filter},
    {"forward_in_time", "v", "@reverse ? ReverseV2(v, [axis]) : v"},
    {"no_final", "", "refuse('there is no rule for its final state')"},
    {"Detrend", "x", "dx = Self(g)"},
    {"OverlapAdd", "frames|window",
     "same = Reshape(transposed(DivNoNan(overlap(transposed(pieces)), overlap(column(squares)))),"
     "               shape(y));"
     "at = [column(count_to(dim(frames, -2))) * @step + count_to(size(window))];"
     "pieces = Reshape(frames * window, [Prod(shape(frames)[:-2], 0), size(at)]);"
     "squares = BroadcastTo(window * window, shape(frames)[-2:])"},
    {"overlap", "v", "ScatterNd(column(at), v, [dim(y, -1), dim(v, 1)])"},
    {0},
};
