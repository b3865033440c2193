// The 10 nearest of 100,000 embeddings of 384 numbers, against the machine's bandwidth: the time to
// copy half of the table, which reads and writes as many bytes as the search reads.
import { createContext } from '../../dist/index.js';
import { randomFrom } from '../data.js';
import { formatTime, race } from '../timing.js';

const [ROWS, DEPTH, NEAREST] = [100000, 384, 10];
const tl = await createContext({ threads: 1 });
const random = randomFrom(1);

const SCORES = {
  dot: (table, query) => tl.dot(table, query),
  matMul: (table, query) => tl.matMul(query.expandDims(0), table, false, true),
  euclidean: (table, query) => tl.cdist(query.expandDims(0), table).neg(),
  cosine: (table, query) => tl.cdist(table, query, 'cosine').neg(),
};

const fractions = tl.tensor(Array.from({ length: DEPTH }, () => 200 * random() - 100));
const QUERIES = {
  float32: { float32: fractions.cast('float32'), float64: fractions },
  int8: {
    int8: fractions.cast('int8'),
    'float64 of whole numbers': fractions.round(),
    float32: fractions.cast('float32'),
    float64: fractions,
  },
};

console.log(
  ''.padEnd(44) +
    Object.keys(SCORES)
      .map((name) => name.padStart(16))
      .join(''),
);
for (const [dtype, queries] of Object.entries(QUERIES)) {
  const table = tl.tidy(() => tl.randomUniform([ROWS, DEPTH], -100, 100, 'float32', 1).cast(dtype));
  const bytes = new Uint8Array(ROWS * DEPTH * (dtype === 'int8' ? 1 : 4)).fill(1);
  const copy = {
    run: () => bytes.copyWithin(bytes.length / 2, 0, bytes.length / 2),
    isYardstick: true,
  };
  for (const [name, query] of Object.entries(queries)) {
    const searches = Object.values(SCORES).map((score) => ({
      run: () => tl.tidy(() => void tl.topk(score(table, query), NEAREST)),
    }));
    const [limit, ...times] = await race([copy, ...searches], 5);
    const cells = times.map((time) => `${formatTime(time)} ${Math.round((100 * limit) / time)}%`);
    console.log(
      `${dtype} table, query in ${name}`.padEnd(44) + cells.map((it) => it.padStart(16)).join(''),
    );
  }
  table.dispose();
}
