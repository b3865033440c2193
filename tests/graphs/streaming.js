// Streams the cases that have `stream` or `blocks`.
import { cycling, joinPieces, pushAll } from '../js/support/streams.js';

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
      const pieces = pushAll(stream, input, whole, axis, cycling(sizes));
      stream.reset();
      yield [`streamed in chunks of ${sizes}`, joinPieces(tl, stream, pieces)];
    }
  } finally {
    stream.dispose();
  }
}
