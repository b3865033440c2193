// Nested arrays in and out, against loops that are written for one depth and check nothing.
import { createContext } from '../dist/index.js';
import { formatTime, race } from './timing.js';

const LOOPS_IN = [
  (items) => {
    const out = new Float64Array(items.length);
    for (let i = 0; i < out.length; i++) out[i] = items[i];
    return out;
  },
  (rows) => {
    const width = rows[0].length;
    const out = new Float64Array(rows.length * width);
    for (let r = 0, at = 0; r < rows.length; r++) {
      const row = rows[r];
      for (let i = 0; i < width; i++) out[at++] = row[i];
    }
    return out;
  },
];

const LOOPS_OUT = [
  (data) => {
    const items = new Array(data.length);
    for (let i = 0; i < data.length; i++) items[i] = data[i];
    return items;
  },
  (data, [height, width]) => {
    const rows = new Array(height);
    for (let r = 0, at = 0; r < height; r++) {
      const row = new Array(width);
      for (let i = 0; i < width; i++) row[i] = data[at++];
      rows[r] = row;
    }
    return rows;
  },
];

const tl = await createContext({ threads: 1 });
// A program has mostly met other dtypes before, which the engine remembers.
for (const dtype of ['float32', 'int32', 'bool'])
  tl.tidy(() => tl.tensor(tl.ones([300, 3], dtype).array(), null, dtype).rank);

console.log(`${''.padEnd(26)} Tensorlet    a loop     ratio`);
for (const shape of [[1000003], [200003, 3], [1001, 999], [301, 17]]) {
  const x = tl.randomUniform(shape, 0, 1, 'float64');
  const [data, nested] = [x.data(), x.array()];
  const depth = shape.length - 1;
  const pairs = {
    tensor: [() => tl.tensor(nested).dispose(), () => LOOPS_IN[depth](nested)],
    array: [() => x.array(), () => LOOPS_OUT[depth](data, shape)],
  };
  for (const [name, runs] of Object.entries(pairs)) {
    const runners = runs.map((run) => ({ run }));
    const [ours, loop] = await race(runners, 15);
    const cells = [formatTime(ours), formatTime(loop), `${(loop / ours).toFixed(2)}x`];
    console.log(`${name} [${shape}]`.padEnd(26) + cells.map((cell) => cell.padStart(10)).join(''));
  }
  x.dispose();
}
