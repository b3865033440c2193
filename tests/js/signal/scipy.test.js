// The calls that tests/oracle/signal_functions.py recorded: eager, compiled, and traced with unknown
// sizes, saved and loaded.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertClose, withoutLeaks } from '../support/context.js';
import { decode, readRecorded } from '../support/recorded.js';

const tl = await createContext();
const CALLS = readRecorded('oracle/signal-functions.json.gz');

const revive = (value) =>
  JSON.parse(JSON.stringify(value), (_, it) => (it?.tensor ? decode(tl, it.tensor) : it));
const named = (result) => (result.dtype ? { y: result } : result);
const describe = (args) => JSON.stringify(args, (_, it) => it?.tensor?.slice(0, 2) ?? it);

/** Within a share of the largest value; for sections, of the largest of each polynomial. */
function assertMatches(name, results, wanted) {
  for (const [key, want] of Object.entries(named(wanted))) {
    const got = results[key];
    assert.deepEqual([got.dtype, got.shape], [want.dtype, want.shape]);
    const [values, expected] = [got.data(), want.data()];
    const share = expected instanceof Float32Array ? 2e-6 : 1e-12;
    const run = name === 'butter' ? 3 : expected.length;
    for (let at = 0; at < expected.length; at += run) {
      const part = expected.subarray(at, at + run);
      assertClose(values.subarray(at, at + run), part, share * Math.max(...part.map(Math.abs)));
    }
  }
}

async function checkCall([name, recorded, answer]) {
  const fn = tl.signal[name] ?? tl.spectral[name];
  const at = /filt$|^lfilter$/.test(name) ? (name.startsWith('sos') ? 1 : 2) : 0;
  let saved;
  withoutLeaks(tl, () => {
    const [args, wanted] = [revive(recorded), revive(answer)];
    assertMatches(name, named(fn(...args)), wanted);
    if (!args[at].dtype) return;
    const compiled = tl.compile(fn);
    assertMatches(name, named(compiled(...args)), wanted);
    compiled.dispose();
    // Only where it is known can a signal be told to be the shorter of two.
    if (args[2] === 'valid' && args[0].size < args[1].size) return;
    const x = { dtype: args[at].dtype, shape: args[at].shape.map(() => null) };
    const graph = tl.trace((inputs) => named(fn(...args.with(at, inputs.x))), { x });
    saved = graph.save();
    graph.dispose();
  });
  if (!saved) return;
  const loaded = await tl.loadGraph(saved);
  tl.tidy(() => {
    const wanted = named(revive(answer));
    assertMatches(name, loaded.run({ x: revive(recorded[at]) }, Object.keys(wanted)), wanted);
  });
  loaded.dispose();
}

for (const name of new Set(CALLS.map(([it]) => it))) {
  test(`${name} gives SciPy's answers`, async () => {
    const failures = [];
    for (const call of CALLS.filter(([it]) => it === name)) {
      await checkCall(call).catch(({ message }) =>
        failures.push(`${describe(call[1])}: ${message}`),
      );
    }
    assert.ok(!failures.length, `${failures.length} failed\n${failures.slice(0, 4).join('\n')}`);
  });
}
