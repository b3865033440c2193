import * as ss from 'simple-statistics';

/** It takes plain arrays, which are made before the timing starts. */
export async function start() {
  return {
    name: 'simple-st',
    prepare(testCase, arrays) {
      if (!testCase.ss) return;
      const lists = arrays.map(({ data }) => Array.from(data));
      const run = () => [testCase.ss(ss, ...lists)].flat();
      return { run, roundTrip: run, dispose() {} };
    },
  };
}
