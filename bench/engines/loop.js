/** A hand-written typed-array loop, for functions that no peer has. */
export async function start() {
  return {
    name: 'JS loop',
    prepare(testCase, arrays) {
      if (!testCase.loop) return;
      const run = () => testCase.loop(...arrays.map(({ data }) => data));
      return { run, roundTrip: run, dispose() {} };
    },
  };
}
