export const isInexact = ({ dtype }) => /^(float|complex)/.test(dtype);

/** The sum of the real parts of `conj(weights) * y`, over the numbers that are there. */
export function weigh(tl, y, weights) {
  if (y.dtype.startsWith('complex')) {
    return tl.add(weigh(tl, y.real(), weights.real()), weigh(tl, y.imag(), weights.imag()));
  }
  return tl.where(y.isFinite(), y, 0).cast('float64').mul(weights).sum();
}

/** `f` as a graph whose inputs have these dtypes, and sizes that it does not know. */
export function withUnknownSizes(tl, f, inputs) {
  const specs = inputs.map(({ dtype, shape }, i) => [
    `x${i}`,
    { dtype, shape: shape.map(() => null) },
  ]);
  const graph = tl.trace((named) => ({ ...f(Object.values(named)) }), Object.fromEntries(specs));
  try {
    return Object.values(graph.run(Object.fromEntries(inputs.map((x, i) => [`x${i}`, x]))));
  } finally {
    graph.dispose();
  }
}
