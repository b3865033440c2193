// Gradients through a loaded model's run, with respect to what it is fed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { findCases, loadCase, OWN_CASES, readTensors } from '../../graphs/cases.js';
import { assertClose, assertFails } from '../support/context.js';
import { weigh } from './support.js';

const tl = await createContext({ threads: 1 });
const COMPILING = [
  'attention',
  'calls',
  'causal',
  'convolutional',
  'recurrent',
  'recurrent-lowered',
  'tensor-arrays',
  'tensor-lists',
  'tfjs',
];
/** Their conditions depend on data. */
const BRANCHING = ['conditional-then', 'nested-loops', 'nested-loops-lowered'];

/** Lends `use` a number that the model computes from its first float input, and that input. */
async function withModel(name, use) {
  const testCase = findCases(OWN_CASES).find((it) => it.name === name);
  const model = await loadCase(tl, testCase);
  const firstFloat = (tensors) =>
    Object.keys(tensors).find((key) => tensors[key].dtype === 'float32');
  tl.tidy(() => {
    const feeds = readTensors(tl, testCase, testCase.inputs);
    const outputs = readTensors(tl, testCase, testCase.outputs);
    const [input, output] = [feeds, outputs].map(firstFloat);
    const weights = tl.randomNormal(outputs[output].shape, 0, 1, 'float64', 1);
    use(
      (x) => weigh(tl, model.run({ ...feeds, [input]: x }, output)[output], weights),
      feeds[input],
    );
  });
  model.dispose();
  assert.equal(tl.memory().tensors, 0);
}

for (const name of [...COMPILING, ...BRANCHING]) {
  test(`a gradient passes through the model ${name}`, () =>
    withModel(name, (f, x) => {
      const { value, grad } = tl.valueAndGrad(f)(x);
      assertClose(value.data(), f(x).data(), 1e-4, 1e-4);
      const step = x.abs().max().item() * 1e-3;
      const [after, before] = [step, -step].map((by) =>
        f(x.add(grad.div(grad.norm()).mul(by))).item(),
      );
      assertClose(grad.norm().data(), [(after - before) / (2 * step)], 0, 1e-2);
      const compiled = tl.compile(tl.grad(f));
      if (BRANCHING.includes(name))
        assertFails(() => compiled(x), 'UNIMPLEMENTED', /must be known/);
      else assertClose(compiled(x).data(), grad.data(), 1e-5, 1e-4);
      compiled.dispose();
    }));
}
