// Saves graphs with what Tensorlet computes from them, for verify.py to run in TensorFlow: imported
// graphs, traced ones, and a trace of each op's recorded cases.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createContext } from 'tensorlet';
import { toNpy } from 'tensorlet/npy';
import { decode, recordedCases } from '../js/support/recorded.js';
import { findCases, OWN_CASES, readTensors } from './cases.js';
import { TRACED } from './traced.js';

const CASES_AN_OP = 3;
const [target, source] = process.argv.slice(2);
const tl = await createContext();

function writeCase(name, { graph, feeds, fetches, atol = 1e-4, rtol = 1e-4 }) {
  const folder = join(target, name);
  const writeTensors = (stem, tensors) =>
    Object.fromEntries(
      Object.entries(tensors).map(([tensor, value], index) => {
        writeFileSync(join(folder, `${stem}${index}.npy`), toNpy(value));
        return [tensor, `${stem}${index}.npy`];
      }),
    );
  try {
    const [saved, results] = [graph.save(), graph.run(feeds, fetches)];
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'graph.pb'), saved);
    const [inputs, outputs] = [writeTensors('in', feeds), writeTensors('out', results)];
    const description = { graph: 'graph.pb', inputs, outputs, atol, rtol };
    writeFileSync(join(folder, 'case.json'), `${JSON.stringify(description)}\n`);
  } catch (error) {
    console.log(`not saved: ${name}: ${error.message}`);
    if (!/^cannot save/.test(error.message)) process.exitCode = 1;
  }
  graph.dispose();
}

function traceOp({ op, inputs, attrs }) {
  const feeds = Object.fromEntries(inputs.map((input, i) => [`x${i}`, decode(tl, input)]));
  const specs = inputs.map(([dtype, shape], i) => [`x${i}`, { dtype, shape }]);
  const body = (args) =>
    Object.fromEntries(tl.op(op, Object.values(args), attrs).map((y, i) => [`y${i}`, y]));
  const graph = tl.trace(body, Object.fromEntries(specs));
  // TensorFlow leaves the later outputs of a batch norm uninitialised, and vectors not asked for.
  const count = (attrs.compute_uv ?? attrs.compute_v) === false ? 1 : 3;
  const fetches = graph.outputs.slice(0, count).map(({ name }) => name);
  return { graph, feeds, fetches, atol: 1e-2, rtol: 1e-2 };
}

for (const testCase of findCases(source || OWN_CASES)) {
  const graph = await tl.loadGraph(testCase.path);
  tl.tidy(() => {
    const feeds = readTensors(tl, testCase, testCase.inputs);
    const fetches = Object.keys(testCase.outputs);
    writeCase(`imported/${testCase.name}`, { ...testCase, graph, feeds, fetches });
  });
}
for (const [name, make] of Object.entries(TRACED))
  tl.tidy(() => writeCase(`traced/${name}`, make(tl)));
for (const [op, entries] of recordedCases()) {
  const usable = entries.filter(
    ({ outputs }) => outputs?.length && outputs.every(([dtype]) => dtype !== 'string'),
  );
  const step = Math.ceil(usable.length / CASES_AN_OP);
  for (let i = 0; i < usable.length; i += step) {
    tl.tidy(() => writeCase(`ops/${op}/${i}`, traceOp(usable[i])));
  }
}
