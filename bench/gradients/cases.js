// Each case is a loss of `parameters` and then `data`, given by their shapes. `tf` is for TF.js and
// Tensorlet alike, unless there is a `tl`.

const crossEntropy = (np, logits, labels) =>
  np.nn.logSoftmax(logits).mul(labels).sum(-1).mean().mul(-1);

export const CASES = [
  {
    name: 'logistic regression, 2,000 x 50',
    parameters: [[50, 1], [1]],
    data: [
      [2000, 50],
      [2000, 1],
    ],
    tf: (tf, w, b, x, y) => tf.losses.sigmoidCrossEntropy(y, tf.add(tf.matMul(x, w), b)),
    jax(np, w, b, x, y) {
      const z = np.matmul(x, w).add(b);
      return np.nn.softplus(z.ref).sub(z.mul(y)).mean();
    },
  },
  {
    name: 'MLP, 64 x 64-128-64-10',
    parameters: [[64, 128], [128], [128, 64], [64], [64, 10], [10]],
    data: [
      [64, 64],
      [64, 10],
    ],
    tf(tf, w1, b1, w2, b2, w3, b3, x, y) {
      const layer = (h, w, b) => tf.add(tf.matMul(h, w), b);
      const hidden = tf.relu(layer(tf.relu(layer(x, w1, b1)), w2, b2));
      return tf.losses.softmaxCrossEntropy(y, layer(hidden, w3, b3));
    },
    jax(np, w1, b1, w2, b2, w3, b3, x, y) {
      const layer = (h, w, b) => np.matmul(h, w).add(b);
      const hidden = np.nn.relu(layer(np.nn.relu(layer(x, w1, b1)), w2, b2));
      return crossEntropy(np, layer(hidden, w3, b3), y);
    },
  },
  {
    name: 'convolutional net, 16 x 28 x 28',
    parameters: [
      [3, 3, 1, 8],
      [3, 3, 8, 16],
      [784, 10],
    ],
    data: [
      [16, 28, 28, 1],
      [16, 10],
    ],
    tf(tf, f1, f2, w, x, y) {
      const layer = (h, f) => tf.maxPool(tf.relu(tf.conv2d(h, f, 1, 'same')), 2, 2, 'valid');
      const features = tf.reshape(layer(layer(x, f1), f2), [16, 784]);
      return tf.losses.softmaxCrossEntropy(y, tf.matMul(features, w));
    },
    jax(np, f1, f2, w, x, y) {
      const convolve = (h, f) =>
        np.lax.convGeneralDilated(h, f.transpose([3, 2, 0, 1]), [1, 1], 'SAME');
      const layer = (h, f) =>
        np.lax.reduceWindow(np.nn.relu(convolve(h, f)), np.max, [2, 2], [2, 2]);
      const features = layer(layer(x.transpose([0, 3, 1, 2]), f1), f2).transpose([0, 2, 3, 1]);
      return crossEntropy(np, np.matmul(features.reshape([16, 784]), w), y);
    },
  },
  {
    name: 'recurrence, 100 steps of 8 x 32',
    parameters: [
      [16, 32],
      [32, 32],
    ],
    data: [[100, 8, 16]],
    tl(tl, u, w, xs) {
      const step = (h, x) => x.matMul(u).add(h.matMul(w)).tanh();
      return tl
        .scan(step, xs, tl.zeros([8, 32]))
        .at(-1)
        .square()
        .mean();
    },
    tf(tf, u, w, xs) {
      const step = (h, x) => tf.tanh(tf.add(tf.matMul(x, u), tf.matMul(h, w)));
      return tf.mean(tf.square(tf.unstack(xs).reduce(step, tf.zeros([8, 32]))));
    },
    jax(np, u, w, xs) {
      let h = np.zeros([8, 32]);
      for (const x of xs) h = np.tanh(np.matmul(x, u.ref).add(np.matmul(h, w.ref)));
      u.dispose();
      w.dispose();
      return np.square(h).mean();
    },
  },
];
