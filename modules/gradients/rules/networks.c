/* Convolution, pooling and normalisation. The functions work with the channels last. */
#include "gradients/rule.h"

const tl_rule tl_network_rules[] = {
    {"Softmax", "x", "dx = y * (g - Sum(g * y, -1, keep_dims = 1))"},
    {"LogSoftmax", "x", "dx = g - Exp(y) * Sum(g, -1, keep_dims = 1)"},
    {"BiasAdd", "x|bias", "dx = g; dbias = unbroadcast(channels_last(g), bias)"},
    {"SpaceToDepth", "x", "dx = DepthToSpace(g, @)"},
    {"DepthToSpace", "x", "dx = SpaceToDepth(g, @)"},
    {"SpaceToBatchND", "x|block|ends", "dx = BatchToSpaceND(g, block, ends)"},
    {"BatchToSpaceND", "x|block|ends", "dx = SpaceToBatchND(g, block, ends)"},
    {"LRN", "x",
     "dx = g * Pow(norm, -@beta) - 2 * @alpha * @beta * x * times(g * y / norm, near);"
     "norm = @bias + @alpha * times(x * x, near);"
     "near = like(Abs(gaps(count_to(dim(x, -1)))) <= @depth_radius, x)"},
    {"FusedBatchNorm|FusedBatchNormV2|FusedBatchNormV3", "x|scale|offset|mean|variance",
     "same = own_layout((v - center) * (scale * Rsqrt(spread + @epsilon)) + offset);"
     "v = channels_last(x); axes = count_to(rank(x) - 1);"
     "center = @is_training ? Mean(v, axes) : mean;"
     "spread = @is_training ? Mean(Square(v - center), axes) : variance"},

    {"LstmStep", "projected|weights|state|memory",
     "same = Sigmoid(gate(sums, 1)) * Tanh(same1); sums = projected + MatMul(state, weights);"
     "same1 = Sigmoid(gate(sums, 2)) * memory + Sigmoid(gate(sums, 0)) * Tanh(gate(sums, 3))"},
    {"GruStep", "projected|weights|state|bias",
     "same = Sigmoid(gate(sums, 0)) * (state - candidate) + candidate;"
     "candidate = Tanh(Sigmoid(gate(sums, 1)) * gate(inner, 2) + gate(projected, 2));"
     "inner = MatMul(state, weights) + bias; sums = projected + inner"},
    {"gate", "v|i", "slice_axis(v, 1, i * dim(state, 1), dim(state, 1))"},

    {"channels_first", "", "@data_format.NCHW | @data_format.NCDHW"},
    {"last_order", "n", "channels_first() ? [0, Range(2, n, 1), 1] : count_to(n)"},
    {"channels_last", "v", "channels_first() ? Transpose(v, last_order(rank(v))) : v"},
    {"own_layout", "v", "channels_first() ? Transpose(v, inverse_order(last_order(rank(v)))) : v"},
    /* An attribute with an item for each axis, or with none for ones. */
    {"per_axis", "items", "size(items) ? Gather(items, last_order(rank(y))) : Fill([rank(y)], 1)"},
    {"explicit_ends", "", "Gather(Reshape(@explicit_paddings, [rank(y), 2]), last_order(rank(y)))"},
    {"filter_span", "f", "[0, shape(f)[:-2] - 1, 0] * per_axis(@dilations) + 1"},
    /* How far the windows of that span reach, in all, and how much of that lies before `images`. */
    {"reach", "v|span", "(shape(v) - 1) * per_axis(@strides) + span"},
    {"spatial", "", "1 - marks(y, [0, -1])"},
    {"padding_before", "v|span|images",
     "@padding.EXPLICIT ? Transpose(explicit_ends(), [1, 0])[0]"
     "                  : Maximum(reach(v, span) - shape(images), 0) // 2 * spatial() * "
     "@padding.SAME"},
    /* The windows, with a stride of 1, that a transposed convolution to the shape of `images`
     * reads: the elements of v with zeros between and around them. */
    {"spread_out", "v|span|images",
     "Slice(TensorStridedSliceUpdate(Fill(room, like(0, v)), span - 1, reach(v, span),"
     "                               per_axis(@strides), v), before, sizes);"
     "before = padding_before(v, span, images); sizes = [shape(images)[:-1], dim(v, -1)] + span - "
     "1;"
     "room = Maximum(before + sizes, reach(v, span))"},
    /* A row for each window, of taps by channels. */
    {"patches", "images|f",
     "Reshape(@padding.SAME ? ExtractImagePatches(images, ksizes = taps, strides = steps,"
     "                                            rates = rates, padding = 'SAME')"
     "        : ExtractImagePatches(@padding.EXPLICIT ? Pad(images, explicit_ends()) : images,"
     "                              ksizes = taps, strides = steps, rates = rates, padding = "
     "'VALID'),"
     "        [windows, dim(f, 0) * dim(f, 1), dim(images, -1)]);"
     "taps = [1, dim(f, 0), dim(f, 1), 1]; steps = per_axis(@strides); rates = "
     "per_axis(@dilations)"},
    {"count_groups", "images|f", "known(dim(images, -1)) / known(dim(f, -2))"},
    /* The filter of the convolution that undoes one with groups. */
    {"turned", "f|groups",
     "Reshape(Transpose(ReverseV2(Reshape(f, [taps, ins, groups, outs]), [0]), [0, 3, 2, 1]),"
     "        [shape(f)[:-2], outs, groups * ins]);"
     "taps = Prod(shape(f)[:-2], 0); ins = dim(f, -2); outs = dim(f, -1) // groups"},
    {"filter_gradient_2d", "images|f|v",
     "is_dense(f) & count_groups(images, f) == 1 & (is_plain(size(v)) ? is_deep : 0)"
     "  ? filter_by_convolving(images, f, v) : filter_by_patches(images, f, v);"
     /* With one image and one output, it would be a depthwise convolution with a vast filter. */
     "is_deep = size(v) > 0 & dim(v, 0) * dim(v, 3) > 1"},
    /* Whether there is no stride, and the padding follows from the filter alone. */
    {"is_dense", "f", "known(Prod(@strides, 0)) == 1 & !@padding.EXPLICIT & is_plain(size(f))"},
    /* The images convolved with the gradient, with batch and channels changing places. */
    {"filter_by_convolving", "images|f|v",
     "Transpose(Conv2D(Transpose(images, [3, 1, 2, 0]), Transpose(v, [1, 2, 0, 3]),"
     "                 strides = per_axis(@dilations), padding = 'EXPLICIT',"
     "                 explicit_paddings = [Pack(extra // 2, extra - extra // 2, axis = 1)]),"
     "          [1, 2, 0, 3]);"
     "extra = (filter_span(f) - 1) * @padding.SAME"},
    {"filter_by_patches", "images|f|v",
     "Reshape(groups == 1 ? MatMul(Reshape(rows, [windows, size(f) // dim(f, 3)]), as_rows(v),"
     "                             transpose_a = 1)"
     "        : Einsum(Reshape(rows, [windows, dim(rows, 1), groups, dim(f, 2)]),"
     "                 Reshape(v, [windows, groups, dim(f, 3) // groups]), equation = "
     "'ntgi,ngo->tigo'),"
     "        shape(f));"
     "rows = patches(images, f); groups = count_groups(images, f); windows = Prod(shape(v)[:-1], "
     "0)"},
    /* As filter_by_convolving. */
    {"filter_gradient_3d", "images|f|v",
     "Slice(Transpose(Conv3D(swapped, Transpose(v, [1, 2, 3, 0, 4]), padding = 'VALID',"
     "                       strides = per_axis(@dilations), dilations = per_axis(@strides)),"
     "                [1, 2, 3, 0, 4]), [0, 0, 0, 0, 0], shape(f));"
     "before = padding_before(v, filter_span(f), images);"
     "after = Maximum(reach(v, filter_span(f)) - shape(images) - before, 0) * spatial();"
     "padded = pad_ends(images, before, after); groups = count_groups(images, f);"
     "split = Reshape(padded, [shape(padded)[:-1], groups, dim(f, 3)]);"
     "swapped = Reshape(Transpose(split, [5, 1, 2, 3, 4, 0]),"
     "                  [dim(f, 3), shape(padded)[1:-1], groups * dim(v, 0)])"},

    {"Conv2D", "x|f",
     /* With no stride, a plain convolution is the quicker. */
     "extra = filter_span(f) - 1; own = extra // 2 * @padding.SAME;"
     "ends = [Pack(extra - own, @padding.SAME ? own : extra, axis = 1)];"
     "dx = is_dense(f) ? own_layout(Conv2D(v, turned(f, groups), strides = [1, 1, 1, 1],"
     "                                  dilations = per_axis(@dilations), padding = 'EXPLICIT',"
     "                                  explicit_paddings = ends))"
     "   : groups == 1 ? Conv2DBackpropInput(shape(x), f, g, @)"
     "   : own_layout(Conv2D(spread_out(v, filter_span(f), images), turned(f, groups),"
     "                       strides = [1, 1, 1, 1], dilations = per_axis(@dilations),"
     "                       padding = 'VALID'));"
     "df = filter_gradient_2d(images, f, v);"
     "images = channels_last(x); v = channels_last(g); groups = count_groups(images, f)"},
    {"Conv2DBackpropInput", "sizes|f|x",
     "dx = Conv2D(g, f, @); df = filter_gradient_2d(channels_last(g), f, channels_last(x))"},
    {"DepthwiseConv2dNative", "x|f",
     "dx = own_layout(Sum(Reshape(each, [shape(images), dim(f, 3)]), -1));"
     "each = DepthwiseConv2dNative(spread_out(v, filter_span(f), images), flipped,"
     "                             strides = [1, 1, 1, 1], dilations = per_axis(@dilations),"
     "                             padding = 'VALID');"
     "flipped = Reshape(ReverseV2(f, [0, 1]), [dim(f, 0), dim(f, 1), dim(v, 3), 1]);"
     "df = Reshape(Sum(ExpandDims(patches(images, f), -1) *"
     "                 Reshape(v, [windows, 1, dim(f, 2), dim(f, 3)]), 0), shape(f));"
     "images = channels_last(x); v = channels_last(g); windows = Prod(shape(v)[:-1], 0)"},
    {"Conv3D", "x|f",
     "dx = groups == 1 ? Conv3DBackpropInputV2(shape(x), f, g, @)"
     "   : own_layout(Conv3D(spread_out(v, filter_span(f), images), turned(f, groups),"
     "                       strides = [1, 1, 1, 1, 1], dilations = per_axis(@dilations),"
     "                       padding = 'VALID'));"
     "df = filter_gradient_3d(images, f, v);"
     "images = channels_last(x); v = channels_last(g); groups = count_groups(images, f)"},
    {"Conv3DBackpropInputV2", "sizes|f|x",
     "dx = Conv3D(g, f, @); df = filter_gradient_3d(channels_last(g), f, channels_last(x))"},

    {"_FusedConv2D", "x|f|first|second|third",
     "same = own_layout(fused_ending(channels_last(Conv2D(x, f, @))))"},
    {"FusedDepthwiseConv2dNative", "x|f|first|second|third",
     "same = own_layout(fused_ending(channels_last(DepthwiseConv2dNative(x, f, @))))"},
    {"fused_ending", "product",
     "@fused_ops.FusedBatchNorm ? refuse('there is no rule for a fused batch normalisation')"
     ": @fused_ops.Relu ? Relu(v) : @fused_ops.Relu6 ? Relu6(v) : @fused_ops.Elu ? Elu(v)"
     ": @fused_ops.Tanh ? Tanh(v) : @fused_ops.Sigmoid ? Sigmoid(v)"
     ": @fused_ops.LeakyRelu ? LeakyRelu(v, alpha = @leakyrelu_alpha)"
     ": @fused_ops.Prelu ? Prelu(v, taken == 2 ? third : taken ? second : first) : v;"
     "taken = @fused_ops.BiasAdd + @fused_ops.Add;"
     "biased = @fused_ops.BiasAdd ? product + first : product;"
     "v = @fused_ops.Add ? biased + channels_last(taken == 2 ? second : first) : biased"},

    /* `inside` is the part of each window that is not padding. */
    {"AvgPool|AvgPool3D", "x",
     "dx = own_layout(average(spread_out(@padding.SAME ? v / inside : v, span, images), 0 * span + "
     "1));"
     "images = channels_last(x); v = channels_last(g); span = per_axis(@ksize);"
     "plane = Fill((shape(images) - 1) * spatial() + 1, like(1, g));"
     "before = padding_before(v, span, images);"
     "after = Maximum(reach(v, span) - shape(images) - before, 0) * spatial();"
     "inside = average(pad_ends(plane, before, after), per_axis(@strides))"},
    {"average", "of|steps",
     "rank(of) == 4 ? AvgPool(of, ksize = span, strides = steps, padding = 'VALID')"
     "              : AvgPool3D(of, ksize = span, strides = steps, padding = 'VALID')"},
    /* The first of equal values gets the gradient. */
    {"MaxPool|MaxPoolWithArgmax", "x",
     "dx = own_layout(@padding.EXPLICIT ? Slice(back, Transpose(explicit_ends(), [1, 0])[0],"
     "                                          shape(channels_last(x))) : back);"
     "images = @padding.EXPLICIT ? PadV2(channels_last(x), explicit_ends(), -1 / 0)"
     "                           : channels_last(x);"
     "depth = known(per_axis(@ksize), 3); step = known(per_axis(@strides), 3);"
     "back = depth * step == 1 ? unpool(channels_last(g), images, per_axis(@ksize), "
     "per_axis(@strides))"
     "     : Reshape(unpool(channels_last(g), Reshape(images, [1, -1, dim(images, 3), 1]),"
     "                      [1, 1, depth, 1], [1, 1, step, 1]), shape(images))"},
    {"unpool", "v|of|span|steps",
     "Reshape(overlaps ? ScatterNd(at, flat(v), [size(of)])"
     "                 : TensorScatterUpdate(zeros(flat(of)), at, flat(v)), shape(of));"
     "overlaps = known(Max(span - steps, 0)) > 0; at = column(chosen);"
     /* The indices take the dtype of `steps`, which is int32. */
     "chosen = @padding.SAME"
     "  ? MaxPoolWithArgmax(of, ksize = span, strides = steps, padding = 'SAME',"
     "                      include_batch_in_index = 1, Targmax = steps).1"
     "  : MaxPoolWithArgmax(of, ksize = span, strides = steps, padding = 'VALID',"
     "                      include_batch_in_index = 1, Targmax = steps).1"},
    /* Over each plane, and then through the planes. */
    {"MaxPool3D", "x",
     "same = own_layout(Reshape(through, shape(channels_last(y))));"
     "v = channels_last(x); span = per_axis(@ksize); steps = per_axis(@strides);"
     "planes = pool_max(Reshape(v, [dim(v, 0) * dim(v, 1), shape(v)[2:]]), [1, span[2:]],"
     "                  [1, steps[2:]]);"
     "through = pool_max(Reshape(planes, [shape(v)[:2], dim(planes, 1) * dim(planes, 2), dim(v, "
     "4)]),"
     "                   [span[:2], 1, 1], [steps[:2], 1, 1])"},
    {"pool_max", "of|sizes|moves",
     "@padding.SAME ? MaxPool(of, ksize = sizes, strides = moves, padding = 'SAME')"
     "              : MaxPool(of, ksize = sizes, strides = moves, padding = 'VALID')"},
    {"Dilation2D", "x|f",
     "dx = send_back(taken, moved, x); df = Reshape(Sum(taken, [0, 1, 2]), shape(f));"
     "taps = dim(f, 0) * dim(f, 1); moved = taps_of(places(x));"
     "sums = moved == 0 ? -1 / 0 : taps_of(x) + Reshape(f, [taps, dim(f, 2)]);"
     "taken = OneHot(ArgMax(sums, 3), taps, 1, 0, axis = 3) == 1 ? ExpandDims(g, 3) : 0"},
    {"taps_of", "v",
     "Reshape(ExtractImagePatches(v, @, ksizes = [1, dim(f, 0), dim(f, 1), 1]),"
     "        [shape(y)[:3], taps, dim(f, 2)])"},

    /* Simulated quantisation counts as a clip. The ends of its range are what infinities become. */
    {"FakeQuantWithMinMaxArgs|FakeQuantWithMinMaxVars|FakeQuantWithMinMaxVarsPerChannel",
     "x|min|max",
     "dx = under | over ? 0 : g;"
     "dmin = unbroadcast(under ? g : 0, min); dmax = unbroadcast(over ? g : 0, max);"
     "under = x < low & low < high; over = x > high & low < high;"
     "low = Self(zeros(x) - 1 / 0); high = Self(zeros(x) + 1 / 0)"},
    {"QuantizeAndDequantizeV2|QuantizeAndDequantizeV3", "x|min|max", "dx = g; dmin = 0; dmax = 0"},
    {"QuantizeAndDequantizeV4", "x|min|max",
     "dx = x < by_channel(min) | x > by_channel(max) ? 0 : g; dmin = 0; dmax = 0"},
    {"by_channel", "v", "@axis < 0 ? v : along(v, x, @axis)"},
    {0},
};
