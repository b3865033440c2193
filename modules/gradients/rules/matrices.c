/* Linear algebra, on the last two axes. */
#include "gradients/rule.h"

const tl_rule tl_matrix_rules[] = {
    {"times", "a|b", "BatchMatMulV2(a, b)"},
    {"adjoint_times", "a|b", "BatchMatMulV2(a, b, adj_x = 1)"},
    {"times_adjoint", "a|b", "BatchMatMulV2(a, b, adj_y = 1)"},
    {"adjoint", "m", "conj(transposed(m))"},
    {"hermitian", "m", "m + adjoint(m)"},
    {"real", "v", "is_complex(v) ? (v + Conj(v)) / 2 : v"},
    {"identity", "n|of", "OneHot(count_to(n), n, like(1, of), 0)"},
    {"diagonal_only", "m", "MatrixBandPart(m, 0, 0)"},
    {"as_diagonal", "v", "as_row(v) * identity(dim(v, -1), v)"},
    {"as_row", "v", "ExpandDims(v, -2)"},
    {"as_matrix", "v", "Reshape(v, [shape(v), 1, 1])"},
    /* The lower triangle, with half of the diagonal. */
    {"lower_half", "m", "MatrixBandPart(m, -1, 0) - diagonal_only(m) / 2"},
    /* v[j] - v[i], at i, j */
    {"gaps", "v", "as_row(v) - ExpandDims(v, -1)"},

    {"BatchMatMul|BatchMatMulV2|BatchMatMulV3", "a|b",
     "da = unbroadcast(@adj_x ? BatchMatMulV2(b, g, adj_x = @adj_y, adj_y = 1)"
     "                        : BatchMatMulV2(g, b, adj_y = !@adj_y), a);"
     /* One matrix for the whole batch: one product, and no sum. */
     "db = rank(b) == 2 & !@adj_x ? right_gradient(as_rows(a), as_rows(g))"
     "                            : unbroadcast(right_gradient(a, g), b)"},
    {"right_gradient", "left|v",
     "@adj_y ? BatchMatMulV2(v, left, adj_x = 1, adj_y = @adj_x)"
     "       : BatchMatMulV2(left, v, adj_x = !@adj_x)"},
    {"as_rows", "v", "rank(v) == 2 ? v : Reshape(v, [Prod(shape(v)[:-1], 0), dim(v, -1)])"},

    {"MatrixInverse", "a",
     "da = @adjoint ? adjoint(plain) : plain; plain = -adjoint_times(y, times_adjoint(g, y))"},
    {"MatrixDeterminant", "a", "da = as_matrix(g * conj(y)) * MatrixInverse(a, adjoint = 1)"},
    {"LogMatrixDeterminant", "a",
     "da = as_matrix(real(g1) + turn - real(turn)) * MatrixInverse(a, adjoint = 1);"
     "turn = g * conj(y)"},
    {"MatrixSolve", "a|b",
     "da = system_gradient(solved); db = unbroadcast(solved, b);"
     "solved = Self(a, g, adjoint = !@adjoint)"},
    {"MatrixTriangularSolve", "a|b",
     "da = MatrixBandPart(system_gradient(solved), -@lower, @lower - 1);"
     "db = unbroadcast(solved, b); solved = Self(a, g, adjoint = !@adjoint)"},
    {"system_gradient", "v",
     "unbroadcast(-(@adjoint ? times_adjoint(y, v) : times_adjoint(v, y)), a)"},
    {"MatrixSolveLs", "a|b|ridge",
     "db = Self(adjoint(a), g); rest = b - times(a, y);"
     "da = (@fast & known(ridge > 0) ? times_adjoint(rest, damped)"
     "      : times_adjoint(rest, Self(a, db)) +"
     "        times_adjoint(Self(adjoint(a), y), g - adjoint_times(a, db))) - times_adjoint(db, y);"
     "damped = MatrixSolve(adjoint_times(a, a) + like(ridge, a) * identity(dim(a, -1), a), g);"
     "dridge = @fast ? -total(conj(damped) * y) : 0"},
    /* The exponential of a block triangle holds the derivative in its corner. */
    {"MatrixExponential", "a",
     "da = size * Split(-1, Split(-2, Self(blocks), num_split = 2), num_split = 2).1;"
     "blocks = ConcatV2(ConcatV2(adjoint(a), g / size, -1), ConcatV2(zeros(a), adjoint(a), -1), "
     "-2);"
     "size = StopGradient(norm == 0 ? 1 : norm); norm = Sqrt(Sum(g * conj(g), [-2, -1], keep_dims "
     "= 1))"},

    /* Symmetric, as TensorFlow's is, though the op reads only the lower triangle. */
    {"Cholesky", "a",
     "da = hermitian(under(y, adjoint(under(y, lower_half(adjoint_times(y, g)))))) / 2"},
    {"under", "l|m", "MatrixTriangularSolve(l, m, adjoint = 1)"},
    {"SelfAdjointEigV2", "a",
     "da = lower_half(hermitian(times(v, times_adjoint(inner, v))));"
     "v = @compute_v ? y1 : Self(a, compute_v = 1).1;"
     "inner = @compute_v & has_gradient(1) ? as_diagonal(real(g)) + DivNoNan(adjoint_times(v, g1), "
     "gaps(y))"
     "                        : as_diagonal(real(g))"},
    {"Eig", "a",
     "da = MatrixSolve(v, times_adjoint(inner, v), adjoint = 1);"
     "v = @compute_v ? y1 : Self(a, compute_v = 1, Tout = y).1;"
     "inner = @compute_v & has_gradient(1) ? as_diagonal(g) + DivNoNan(across, conj(gaps(y))) : "
     "as_diagonal(g);"
     "across = along - times(adjoint_times(v, v), real(diagonal_only(along)));"
     "along = adjoint_times(v, g1)"},
    /* A wide matrix is a square one, and further columns that q only turns. */
    {"Qr", "a",
     "da = (@full_matrices ? known(dim(a, -2) > dim(a, -1)) : 0)"
     "   ? refuse('the further columns of a full q are not unique')"
     "   : ConcatV2(adjoint(MatrixTriangularSolve(r, adjoint(lifted), lower = 0)),"
     "              times(y, further(g1)), -1);"
     "k = dim(y1, -2); r = slice_axis(y1, -1, 0, k);"
     "dq = g + times_adjoint(further(a), further(g1));"
     "m = times_adjoint(r, slice_axis(g1, -1, 0, k)) - adjoint_times(dq, y);"
     "lifted = dq + times(y, hermitian(lower_half(m)))"},
    {"further", "m", "slice_axis(m, -1, k, dim(m, -1) - k)"},
    {"Svd", "a",
     "da = !has_vectors ? times_adjoint(u * as_row(real(g)), v)"
     "   : (@full_matrices ? known(dim(a, -2) != dim(a, -1)) : 0)"
     "   ? refuse('the further vectors of full matrices are not unique')"
     "   : times_adjoint(times(u, inner) + DivNoNan(outside(u, g1), s), v) +"
     "     times_adjoint(u, DivNoNan(outside(v, g2), s));"
     "has_vectors = @compute_uv & (has_gradient(1) | has_gradient(2));"
     "is_thin = @compute_uv & !@full_matrices | has_vectors;"
     "u = is_thin ? y1 : Svd(a).1; v = is_thin ? y2 : Svd(a).2; s = as_row(y);"
     "left = skew(adjoint_times(u, g1)); right = skew(adjoint_times(v, g2));"
     /* Turning u against v stays well defined where singular values are equal. */
     "inner = as_diagonal(real(g)) + DivNoNan(left + right, gaps(y)) +"
     "        DivNoNan(left - right, s + ExpandDims(y, -1))"},
    {"outside", "basis|m", "m - times(basis, adjoint_times(basis, m))"},
    {"skew", "m", "(m - adjoint(m)) / 2"},
    {0},
};
