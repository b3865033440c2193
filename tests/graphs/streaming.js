// Streams the cases that have `stream` or `blocks`.
import { chunksOf } from '../js/support/streams.js';

const CHUNKINGS = [[1], [7, 0, 2, 33], [Infinity]];

/** A case with blocks has no whole run. Any other may need its length, for strided padding. */
function optionsOf({ stream, blocks }, whole) {
  if (!blocks) return { length: whole.shape[stream.axis] };
  return { blocks: { size: blocks.size, step: blocks.step }, state: blocks.state };
}

/** For each way of chunking the input: its description, and the joined results. */
export function* streamedRuns(tl, graph, testCase, feeds, fetches) {
  const { input, axis } = testCase.blocks ?? testCase.stream ?? {};
  if (input === undefined) return;
  const { [input]: whole, ...fixed } = feeds;
  const options = { axes: { [input]: axis }, fetches, fixed, ...optionsOf(testCase, whole) };
  const stream = graph.stream(options);
  try {
    for (const sizes of CHUNKINGS) {
      let turn = 0;
      const chunks = chunksOf(whole, axis, () => sizes[turn++ % sizes.length]);
      const parts = Array.from(chunks, (chunk) => stream.push({ [input]: chunk }));
      parts.push(stream.flush());
      stream.reset();
      const joined = ({ name, axis, delay }) => {
        const frames = parts.map((part) => part[name]);
        return [name, delay === Infinity ? frames.at(-1) : tl.concat(frames, axis)];
      };
      yield [`streamed in chunks of ${sizes}`, Object.fromEntries(stream.outputs.map(joined))];
    }
  } finally {
    stream.dispose();
  }
}
