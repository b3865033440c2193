// Branches, loops and lists against the answers that tests/oracle/control_flow.py recorded.
import { after, test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertFails } from '../support/context.js';
import { withGraph } from '../support/loading.js';
import { assertSame, decode } from '../support/recorded.js';
import { assertSurvivesFailures, PROGRAMS } from './support.js';

const tl = await createContext();
after(() => tl.dispose());

function checkRun(graph, fetches, { feeds, outputs }) {
  if (!outputs) return assertFails(() => graph.run(feeds, fetches), 'INVALID_ARGUMENT', /'.+'/);
  const results = graph.run(feeds, fetches);
  for (const [i, name] of fetches.entries()) {
    assertSame(results[name], decode(tl, outputs[i]), { atol: 1e-5, ulps: 16 });
  }
}

for (const { name, bytes, fetches, runs } of PROGRAMS) {
  test(name, () =>
    withGraph(tl, bytes, (loaded) => {
      for (const run of [...runs, ...runs.toReversed()]) checkRun(loaded, fetches, run);
    }),
  );
  if (!/^(array_of_strings, v1|growing_array, f|raw_switch|lists_are|branches.*, f)/.test(name))
    continue;
  test(`${name}: any allocation may fail`, () =>
    assertSurvivesFailures(
      tl,
      () => tl.loadGraph(bytes),
      (loaded) => checkRun(loaded, fetches, runs[2]),
    ));
}
