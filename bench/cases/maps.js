import { f32, f64, input } from '../data.js';

export const family = 'maps';

const shapesOf = (inputs) => inputs.map(({ shape }) => `[${shape}]`).join(' ');

/** One function, by its names in Tensorlet and TF.js, in NumPy, and in ONNX. */
function named([ours, numpy, onnx], inputs, rest) {
  const { dtype } = inputs.at(-1);
  return {
    name: `${ours} ${dtype} ${shapesOf(inputs)}`,
    inputs,
    tl: (tl, ...given) => tl[ours](...given.slice(0, inputs.length)),
    tf: true,
    np: numpy && ((np, ...given) => np[numpy](...given.slice(0, inputs.length))),
    jax: !!numpy,
    onnx: onnx && [onnx, 'abc'.slice(0, inputs.length)],
    ...rest,
  };
}

/** The op wraps around, as the peers do. The function gives int32, for which they must cast. */
function narrow(names, op, inputs) {
  const [ours, numpy] = names;
  const { name, ...wrapping } = named(names, inputs);
  return [
    { ...wrapping, name: name.replace(ours, op), tl: (tl, a, b) => tl.op(op, [a, b])[0] },
    {
      name: `${name} to int32`,
      inputs,
      tl: wrapping.tl,
      np(np, a, b) {
        const wide = a.astype('int32');
        const result = np[numpy](wide, b);
        wide.dispose();
        return result;
      },
      loop: new Function(
        'a',
        'b',
        `const out = new Int32Array(a.length);
        for (let i = 0; i < a.length; i++) out[i] = a[i] ${ours === 'add' ? '+' : '*'} b[i];
        return out;`,
      ),
    },
  ];
}

const ADD = ['add', 'add', 'Add'];
const MUL = ['mul', 'multiply', 'Mul'];
const SUB = ['sub', 'subtract', 'Sub'];
const EXP = ['exp', 'exp', 'Exp'];
const LOG = ['log', 'log', 'Log'];
const SIN = ['sin', 'sin', 'Sin'];
const TANH = ['tanh', 'tanh', 'Tanh'];
const GREATER = ['greater', 'greater', 'Greater'];

export function cases(size) {
  const batch = size(5);
  const [n, few, rows, columns] = [size(1003001), size(20011), size(1001), size(999)];
  const [pixels, lines] = [size(333337), size(4001)];
  // jax-js only vectorises a chain whose length is whole vectors.
  const whole = 16 * size(62687);
  const two = (dtype, options) => [input(dtype, [n], options), input(dtype, [n], options)];
  const wide = (dtype) => [input(dtype, [n], { low: -10, high: 10 })];
  const positive = (dtype) => [input(dtype, [n], { low: 0.01, high: 100 })];
  const fromNn = (name) => ({ jax: (np, a) => np.nn[name](a) });
  return [
    named(ADD, two('float32')),
    named(ADD, [f32(few), f32(few)]),
    named(ADD, two('float64')),
    ...narrow(ADD, 'AddV2', two('uint8')),
    ...narrow(MUL, 'Mul', two('int16')),
    named(MUL, two('int32')),
    named(['mod', 'mod'], [...wide('float32'), ...positive('float32')], { jax: false }),
    named(['mod', 'mod'], [...wide('float64'), ...positive('float64')], { jax: false }),
    named(['div', 'divide', 'Div'], [f32(n), ...positive('float32')]),
    named(['floorDiv', 'floor_divide', 'Div'], two('int32', { low: 1, high: 1000 }), {
      jax: (np, a, b) => np.floorDivide(a, b),
    }),
    named(['maximum', 'maximum', 'Max'], two('float32')),
    named(MUL, [f32(n), f32()]),
    named(ADD, [f32(rows, columns), f32(columns)]),
    named(SUB, [f32(rows, columns), f32(rows, 1)]),
    named(MUL, [f32(lines, size(250)), f32(lines, 1)]),
    named(SUB, [f32(pixels, 3), f32(3)]),
    named(MUL, [f32(pixels, 3), f32(pixels, 1)]),
    named(MUL, [f32(rows, 1), f32(columns)]),
    named(SUB, [f32(size(577), 1, 3), f32(size(579), 3)]),
    named(MUL, [f64(batch, size(101), size(99), 19), f64(batch, 1, 1, 19)]),
    named(GREATER, two('float32')),
    named(GREATER, two('float64')),
    named(['equal', 'equal', 'Equal'], two('int32')),
    named(['where', 'where', 'Where'], [input('bool', [n]), ...two('float32')]),
    named(['abs', 'abs', 'Abs'], [f32(n)]),
    named(['relu', null, 'Relu'], [f32(n)], fromNn('relu')),
    named(['sqrt', 'sqrt', 'Sqrt'], positive('float32')),
    named(EXP, wide('float32')),
    named(LOG, positive('float32')),
    named(SIN, wide('float32')),
    named(TANH, wide('float32')),
    named(['sigmoid', null, 'Sigmoid'], wide('float32'), fromNn('sigmoid')),
    named(['erf', null, 'Erf'], wide('float32'), { jax: (np, a) => np.lax.erf(a) }),
    named(['atan2', 'arctan2'], two('float32')),
    named(['pow', 'power', 'Pow'], [...positive('float32'), f32(n)]),
    named(EXP, wide('float64')),
    named(LOG, positive('float64')),
    named(SIN, wide('float64')),
    named(TANH, wide('float64')),
    {
      name: `compiled sqrt((a-b)^2 + abs(a*b)) [${whole}]`,
      inputs: [f32(whole), f32(whole)],
      compiled: true,
      tidy: true,
      tl: (tl, a, b) => tl.sqrt(tl.add(tl.square(tl.sub(a, b)), tl.abs(tl.mul(a, b)))),
      tf: true,
      np: (np, a, b) => np.sqrt(np.add(np.square(np.subtract(a, b)), np.abs(np.multiply(a, b)))),
      jax: (np, a, b) =>
        np.sqrt(np.add(np.square(np.subtract(a.ref, b.ref)), np.abs(np.multiply(a, b)))),
      onnx: [
        ['Sub', 'ab'],
        ['Mul', [0, 0]],
        ['Mul', 'ab'],
        ['Abs', [2]],
        ['Add', [1, 3]],
        ['Sqrt', [4]],
      ],
    },
    {
      name: `compiled tanh((a-b)*c) [${pixels},3] [3] [3]`,
      inputs: [f32(pixels, 3), f32(3), f32(3)],
      compiled: true,
      tidy: true,
      tl: (tl, a, b, c) => tl.tanh(tl.mul(tl.sub(a, b), c)),
      tf: true,
      np: (np, a, b, c) => np.tanh(np.multiply(np.subtract(a, b), c)),
      jax: true,
      onnx: [
        ['Sub', 'ab'],
        ['Mul', [0, 'c']],
        ['Tanh', [1]],
      ],
    },
  ];
}
