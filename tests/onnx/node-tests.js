// make test-onnx: the node tests that the onnx package ships. Each must pass, or be refused by name.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createContext } from '../../dist/index.js';
import { DTYPES, decode, readTensor, textOf } from './protobuf.js';

const LEAST_SHARE = 0.85;
/** As the package's own runner has them. */
const [RTOL, ATOL] = [1e-3, 1e-7];
const LEFT_OUT = /Sequence(?!$)|[^e]Sequence$|^Optional|^ai\.onnx\.(ml|preview)/;
/** The expected values are one draw of NumPy's generator, so only dtypes and shapes are compared. */
const RANDOM = /^(Bernoulli|Random)/;

/** Their expected values wrap around, where the specification and ONNX Runtime saturate. */
const WRAPS = /^test_qlinearmatmul_.D_int8/;

/** Those spectra reach 4950, and where they are 0 the expected values are rounding errors. */
const DFT_ATOL = 1e-5;

function describeModel(bytes) {
  const { 1: nodes, 11: inputs = [], 12: outputs } = decode(decode(bytes)[7][0]);
  const ops = nodes
    .map(decode)
    .map(({ 4: type, 7: domain = [] }) =>
      [...domain, ...type].map(textOf).filter(Boolean).join('.'),
    );
  const ports = [...inputs, ...outputs].map(decode);
  const hasOurDtype = ({ 2: [type] }) => DTYPES[Number(decode(decode(type)[1]?.[0] ?? [])[1]?.[0])];
  const names = ports.map((port) => textOf(port[1][0]));
  return {
    ops,
    inputs: names.slice(0, inputs.length),
    outputs: names.slice(inputs.length),
    counts: ports.every(hasOurDtype) && !ops.some((op) => LEFT_OUT.test(op)),
  };
}

const isClose = (x, y) => Number.isFinite(y) && Math.abs(x - y) <= ATOL + RTOL * Math.abs(y);

function compare(name, got, expected, excuses) {
  const [a, b] = [got, expected].map(({ dtype, shape }) => `${dtype} [${shape}]`);
  if (a !== b) throw new Error(`${name} is ${a}, not ${b}`);
  const [values, wanted] = [got, expected].map((x) => [x.array()].flat(8));
  const isFloat = got.dtype.startsWith('float');
  const fits = (x, y) => x === y || Object.is(x, y) || (isFloat && isClose(x, y)) || excuses(x, y);
  const at = values.findIndex((value, i) => !fits(value, wanted[i]));
  if (at >= 0) throw new Error(`${name}[${at}] is ${values[at]}, not ${wanted[at]}`);
}

async function check(tl, folder, bytes, { ops, inputs, outputs }) {
  const graph = await tl.loadGraph(bytes);
  const read = (kind, i) =>
    readTensor(tl, readFileSync(join(folder, 'test_data_set_0', `${kind}_${i}.pb`)));
  const isRandom = ops.some((op) => RANDOM.test(op));
  const name = basename(folder);
  const excuses = (x, y) =>
    isRandom ||
    (WRAPS.test(name) && x === -128) ||
    (ops[0] === 'DFT' && Math.abs(x - y) < DFT_ATOL);
  try {
    tl.tidy(() => {
      const results = graph.run(
        Object.fromEntries(inputs.map((name, i) => [name, read('input', i)])),
      );
      for (const [i, output] of outputs.entries()) {
        compare(output, results[output], read('output', i), excuses);
      }
    });
  } finally {
    graph.dispose();
  }
}

const [root, only = ''] = process.argv.slice(2);
const tl = await createContext({ threads: 1 });
const tally = { passed: 0, refused: 0, wrong: 0, counted: 0, countedPassed: 0 };
for (const name of readdirSync(root).filter((it) => new RegExp(only).test(it))) {
  const bytes = readFileSync(join(root, name, 'model.onnx'));
  const model = describeModel(bytes);
  const error = await check(tl, join(root, name), bytes, model).catch((thrown) => thrown);
  const verdict = !error ? 'passed' : error.code === 'UNIMPLEMENTED' ? 'refused' : 'wrong';
  tally[verdict]++;
  tally.counted += model.counts;
  tally.countedPassed += model.counts && !error;
  if (verdict === 'wrong' || (error && model.counts)) {
    console.log(`${verdict} ${name}: ${error.message.replace(/^.*cannot run: /, '')}`);
  }
}
const share = tally.countedPassed / tally.counted;
const { tensors } = tl.memory();
console.log(
  `${tally.passed} passed, ${tally.refused} refused, ${tally.wrong} wrong; ${tensors} tensors leaked`,
);
console.log(
  `${tally.countedPassed} of ${tally.counted} (${(100 * share).toFixed(1)}%) pass on our dtypes, without the training, sequence, optional and ai.onnx.ml ops`,
);
if (tally.wrong || tensors || (!only && share < LEAST_SHARE)) process.exitCode = 1;
