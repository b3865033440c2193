import * as aq from 'arquero';

/** A case gives `arquero(aq, a, b, c)`, which builds its table and returns the query to time. */
export async function start() {
  return {
    name: 'arquero',
    prepare(testCase, arrays) {
      const run = testCase.arquero?.(aq, ...arrays.map(({ data }) => data));
      return run && { run, roundTrip: run, dispose() {} };
    },
  };
}
