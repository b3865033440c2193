import assert from 'node:assert/strict';
import { leakTest } from '../support/context.js';
import { seeded } from '../support/random.js';

const UNARY = ['abs', 'square', 'sqrt', 'relu', 'relu6', 'tanh'];
const BINARY = ['add', 'sub', 'mul', 'div', 'add', 'sub', 'mul', 'maximum'];

/** Each step takes the latest value, on either side, or any of the earlier ones. */
function randomChain(tl, seed) {
  return (...inputs) => {
    const { next, pick, integer } = seeded(seed);
    const values = [...inputs, inputs[0]];
    const operand = () => (next() < 0.5 ? values.at(-1) : pick(values));
    for (let steps = integer(2, 9); steps; steps--) {
      values.push(
        next() < 0.3 ? tl[pick(UNARY)](operand()) : tl[pick(BINARY)](operand(), operand()),
      );
    }
    return values.at(-1);
  };
}

leakTest('a compiled chain has the bits of its ops, however its operands broadcast', (tl) => {
  for (let seed = 0; seed < 400; seed++) {
    const { pick, integer, floats } = seeded(seed);
    const [rows, columns] = [integer(1, 9), pick([47, 48, 145, 1008, 1300, 2500])];
    const shapes = [[rows, columns], [rows, columns], [rows, 1], [columns], []];
    const chain = randomChain(tl, seed);
    const compiled = tl.compile(chain);
    tl.tidy(() => {
      const inputs = shapes.map((shape) => {
        const size = shape.reduce((a, b) => a * b, 1);
        return tl.tensor(
          floats(size).map((x) => 8 * x),
          shape,
        );
      });
      assert.deepEqual(
        [...compiled(...inputs).data()],
        [...chain(...inputs).data()],
        `seed ${seed}`,
      );
    });
    compiled.dispose();
  }
});
