// Random graphs of ops that are local in time. Each layer takes and gives float32 [time, channels].
import { randomTensor } from './graphs.js';

const image = (x) => x.expandDims(0).expandDims(2);
const series = (x) => x.squeeze([0, 2]);

function windowAttrs(random, explicit) {
  const padding = random.pick(explicit ? ['SAME', 'VALID', 'EXPLICIT'] : ['SAME', 'VALID']);
  const pads = [0, 0, random.integer(0, explicit), random.integer(0, explicit), 0, 0, 0, 0];
  return {
    padding,
    strides: [1, random.pick([1, 1, 1, 2, 3]), 1, 1],
    explicit_paddings: padding === 'EXPLICIT' ? pads : undefined,
  };
}

function slice(tl, x, begin, drop, step = 1) {
  return tl.op('StridedSlice', [x, [begin], [-drop], [step]], { end_mask: Number(!drop) })[0];
}

/** Layers that keep the length. */
const KEEPING = [
  (_, x) => x.tanh().mul(2).add(0.25),
  (_, x) => x.softmax(),
  (_, x) => x.cast('float64').square().cast('float32'),
  (_, x) => x.sub(x.mean(1, true)),
  (_, x) => x.transpose().reverse(0).cumsum(1).transpose().mul(0.1),
  (_, x) => x.tanh().mul(0.1).add(1).cumprod(0, true).minimum(4),
  (_, x) =>
    x
      .expandDims(0)
      .reshape([-1, 1, x.dim(1)])
      .squeeze([1]),
  (tl, x) => tl.op('Reshape', [x.expandDims(2), tl.op('Shape', [x])[0]])[0],
  // Time merged with a batch of two.
  (tl, x) =>
    tl
      .stack([x, x.square()])
      .reshape([-1, x.dim(1)])
      .softmax()
      .reshape([2, -1, x.dim(1)])
      .max(0),
  (tl, x) => tl.concat([x, x.neg()], 1).gather([0, 1], 1),
  (tl, x) => tl.scan((state, row) => state.mul(0.5).add(row).sin(), x, 0),
  (tl, x, random) => x.matMul(randomTensor(tl, random, [x.dim(1), random.integer(1, 5)])).relu(),
  (_, x, random) => x.ewm(random.next()),
  (_, x, random) => {
    const name = random.pick(['rollingSum', 'rollingMean', 'rollingMin', 'rollingMax']);
    return x[name](random.integer(1, 9), 0, { minPeriods: 1 });
  },
  (tl, x, random) => {
    const size = random.integer(1, 5);
    const dilation = random.integer(1, 3);
    const filter = randomTensor(tl, random, [size, 1, x.dim(1), x.dim(1)]);
    const causal = x.pad([
      [(size - 1) * dilation, 0],
      [0, 0],
    ]);
    const attrs = { strides: [1, 1, 1, 1], dilations: [1, dilation, 1, 1], padding: 'VALID' };
    return series(tl.op('Conv2D', [image(causal), filter], attrs)[0]).tanh();
  },
];

const CHANGING = [
  (tl, x, random) => {
    const [size, stride, extra] = [random.integer(1, 5), random.integer(1, 3), random.next() < 0.5];
    const filter = randomTensor(tl, random, [size, 1, 2, x.dim(1)]);
    const spread = tl.op('Mul', [tl.op('Shape', [x])[0].gather(0), stride])[0];
    const length = extra ? tl.op('AddV2', [spread, size - stride])[0] : spread;
    const shape = tl.op('Pack', [1, length, 1, 2], { T: 'int32' })[0];
    const attrs = { strides: [1, stride, 1, 1], padding: extra ? 'VALID' : 'SAME' };
    return series(tl.op('Conv2DBackpropInput', [shape, filter, image(x)], attrs)[0]).tanh();
  },
  (_, x, { integer }) =>
    x
      .expandDims(1)
      .tile([1, integer(1, 3), 1])
      .reshape([-1, x.dim(1)]),
  (tl, x, { integer, pick }) => {
    const paddings = [
      [integer(0, 3), integer(0, 3)],
      [0, 0],
    ];
    return tl.op('MirrorPad', [x, paddings], { mode: pick(['REFLECT', 'SYMMETRIC']) })[0];
  },
  (_, x) => x.diff(1, 0),
  (tl, x, { integer }) => slice(tl, x, integer(0, 3), integer(0, 3), integer(1, 2)),
  (tl, x, { integer }) => tl.op('Slice', [x, [integer(0, 3), 0], [-1, -1]])[0],
  (tl, x, { integer }) => {
    const lag = integer(1, 4);
    return slice(tl, x, lag, 0).sub(slice(tl, x, 0, lag));
  },
  (_, x, { integer }) =>
    x.pad(
      [
        [integer(0, 3), integer(0, 3)],
        [integer(0, 1), 0],
      ],
      0.5,
    ),
  (tl, x, random) => {
    const attrs = windowAttrs(random, 4);
    const dilations = [1, attrs.strides[1] > 1 ? 1 : random.integer(1, 3), 1, 1];
    const filter = randomTensor(tl, random, [
      random.integer(1, 4),
      1,
      x.dim(1),
      random.integer(1, 2),
    ]);
    const op = random.pick(['Conv2D', 'DepthwiseConv2dNative']);
    return series(tl.op(op, [image(x), filter], { ...attrs, dilations })[0].add(0.5)).tanh();
  },
  (tl, x, random) => {
    const size = random.integer(1, 4);
    const op = random.pick(['MaxPool', 'AvgPool']);
    const attrs = windowAttrs(random, op === 'MaxPool' ? size - 1 : 0);
    return series(tl.op(op, [image(x.sub(2))], { ...attrs, ksize: [1, size, 1, 1] })[0]);
  },
  // Time across the image, with the channels first and a height of two.
  (tl, x, random) => {
    const planes = tl.stack([x, x.neg()]).transpose([2, 0, 1]).expandDims(0);
    const filter = randomTensor(tl, random, [2, random.integer(1, 4), x.dim(1), 2]);
    const attrs = {
      strides: [1, 1, 1, random.integer(1, 2)],
      padding: 'SAME',
      data_format: 'NCHW',
    };
    return tl.op('Conv2D', [planes, filter], attrs)[0].sum([0, 2]).transpose().tanh();
  },
  (tl, x, random) => {
    const frames = tl.signal.frame(
      x.sum(1),
      random.integer(1, 5),
      random.integer(1, 3),
      random.next() < 0.5,
      0.5,
    );
    return frames.tanh();
  },
];

/** A function to trace, of `x`, with two outputs that may come at different rates. */
export function randomNetwork(tl, random) {
  const layer = (layers, x) => random.pick(layers)(tl, x, random);
  const block = (x) => {
    if (random.next() < 0.6) return layer(random.pick([KEEPING, CHANGING]), x);
    const late = slice(tl, layer(KEEPING, x), 1, 0).pad([
      [0, 1],
      [0, 0],
    ]);
    return tl.concat([late, layer(KEEPING, x)], 1);
  };
  return ({ x }) => {
    const early = block(x);
    let late = early;
    for (let depth = random.integer(1, 3); depth; depth--) late = block(late);
    return { early, late };
  };
}
