/* Resizing, cropping and colours. */
#include "gradients/rule.h"

const tl_rule tl_image_rules[] = {
    /* A resize works along each axis by itself, and gives its own matrix when it is run on the rows
     * of an identity. */
    {"unit_rows", "n", "Reshape(identity(n, g), [1, n, 1, n])"},
    {"unresize", "down|across",
     "Einsum(Einsum(g, Reshape(down, [dim(g, 1), dim(x, 1)]), equation = 'nijc,ih->nhjc'),"
     "       Reshape(across, [dim(g, 2), dim(x, 2)]), equation = 'nhjc,jw->nhwc')"},
    {"ResizeArea|ResizeBilinear|ResizeBicubic|ResizeNearestNeighbor", "x|sizes",
     "dx = unresize(Self(unit_rows(dim(x, 1)), [sizes[0], 1]),"
     "              Self(unit_rows(dim(x, 2)), [sizes[1], 1]))"},
    {"ResizeAxis", "x",
     "dx = swap_axes(Einsum(swap_axes(g, @axis, -1), weights, equation = '...i,ih->...h'), @axis, "
     "-1);"
     "weights = Self(identity(dim(x, @axis), g), axis = 0, extrapolation_value = 0)"},
    {"ScaleAndTranslate", "x|sizes|scale|shift", "dx = unresize(scaled_rows(0), scaled_rows(1))"},
    {"scaled_rows", "i",
     "Self(unit_rows(dim(x, i + 1)), [sizes[i], 1], Pack(scale[i], 1), Pack(shift[i], 0))"},

    {"CropAndResize", "x|boxes|batch|sizes",
     "same = ExpandDims(is_inside(rows, 1) & is_inside(columns, 2), -1) ? value : 0;"
     "rows = ExpandDims(crop_places(0), 2); columns = ExpandDims(crop_places(1), 1);"
     "value = @method.nearest ? pixels(Floor(rows + 0.5), Floor(columns + 0.5))"
     "      : blend(crop_row(Floor(rows)), crop_row(Ceil(rows)), rows)"},
    {"ImageProjectiveTransformV2|ImageProjectiveTransformV3", "x",
     "same = !@fill_mode.CONSTANT ? refuse('there is no rule for a fill that is not constant')"
     "     : ExpandDims(depth == 0, -1) ? 0"
     "     : @interpolation.NEAREST ? sample(nearest(rows), nearest(columns))"
     "     : blend(warp_row(Floor(rows)), warp_row(Floor(rows) + 1), rows);"
     "matrix = Reshape(Transpose(input(1), [1, 0]), [8, -1, 1, 1]); batch = count_to(dim(x, 0));"
     "down = column(count_to(dim(y, 1))); across = count_to(dim(y, 2));"
     "depth = matrix[6] * across + matrix[7] * down + 1; columns = project(0); rows = project(3)"},
    {"project", "i", "DivNoNan(matrix[i] * across + matrix[i + 1] * down + matrix[i + 2], depth)"},
    {"nearest", "at", "Sign(at) * Floor(Abs(at) + 0.5)"},
    {"warp_row", "row",
     "blend(sample(row, Floor(columns)), sample(row, Floor(columns) + 1), columns)"},
    {"sample", "i|j", "ExpandDims(is_inside(i, 1) & is_inside(j, 2), -1) ? pixels(i, j) : 0"},
    {"crop_places", "i",
     "(start + (column(corners[i + 2]) - start) * steps) * (dim(x, i + 1) - 1);"
     "corners = Transpose(boxes, [1, 0]); start = column(corners[i]);"
     "n = known(sizes, i); steps = n > 1 ? like(count_to(n), boxes) / (n - 1) : 0.5"},
    {"is_inside", "at|axis", "at >= 0 & at <= dim(x, axis) - 1"},
    {"crop_row", "row", "blend(pixels(row, Floor(columns)), pixels(row, Ceil(columns)), columns)"},
    {"blend", "from|to|at", "from + (to - from) * ExpandDims(at - Floor(at), -1)"},
    {"pixels", "i|j",
     "Gather(as_rows(like(x, g)), (Reshape(batch, [-1, 1, 1]) * dim(x, 1) + within(i, 1)) * dim(x, "
     "2) +"
     "                   within(j, 2))"},
    {"within", "at|axis", "ClipByValue(int32(at), 0, dim(x, axis) - 1)"},

    /* Whole sixths of a turn are left out of the hue. */
    {"RGBToHSV", "x",
     "same = Pack(DivNoNan(turn, 6 * spread), DivNoNan(spread, most), most, axis = -1);"
     "turn = red == most ? green - blue : green == most ? blue - red : red - green;"
     "most = Maximum(red, Maximum(green, blue)); spread = most - Minimum(red, Minimum(green, "
     "blue));"
     "red = GatherV2(x, 0, -1); green = GatherV2(x, 1, -1); blue = GatherV2(x, 2, -1)"},
    {0},
};
