// Common mistakes, and what the error says of each.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertFails, assertPlain, leakTest, withoutLeaks } from './support/context.js';
import { visitExampleCalls } from './support/examples.js';

leakTest('a mistake is told in the terms of the call', (tl) => {
  const x = tl.ones([4]);
  const mistakes = [
    [() => tl.concat(x, x), /^concat: tensors must be an array, not a tensor$/],
    [() => tl.rollingMean(x), /^rollingMean: window is missing$/],
    [
      () => tl.conv1d([1, 2, 3], [1, 1], 1, 'same'),
      /^conv1d: x must be \[batch, .*not float64 \[3\]/,
    ],
    [() => tl.op('Slice', [x, [0], [1, 1]]), /^Slice: begin and size .* length, not 1 and 2$/],
    [() => tl.stridedSlice(x, [0], [1, 1]), /begin and end .* 1 and 2, in stridedSlice\(x = /],
    [() => tl.stridedSlice(x, [0], [1], [1, 1]), /begin and strides .* 1 and 2/],
    [() => tl.add(x, Object.create(null)), /^add: b must be .*, not \{\}$/],
    [() => x.sum({ axis: 0 }), /^sum: axis must be .*, not \{axis\}$/],
    [() => tl.concat([x], [[[1]]]), /^concat: axis must be a number, not \[\[\[\.\.\.\]\]\]$/],
  ];
  for (const [call, message] of mistakes) assertFails(call, 'INVALID_ARGUMENT', message);
});

leakTest('posting a tensor or a buffer says what to send instead', (tl) => {
  for (const value of [tl.ones([2]), { nested: [tl.buffer([2])] }]) {
    assert.throws(() => structuredClone(value), /send x\.data\(\) and x\.shape instead/);
  }
});

test('any function that is given too few arguments names the one that is missing', async () => {
  const tl = await createContext();
  let refused = 0;
  await visitExampleCalls(tl, (name, call, args) => {
    // Its errors go by the op's name.
    if (name === 'op') return;
    for (const count of args.keys()) {
      withoutLeaks(tl, () => {
        try {
          call(...args.slice(0, count));
        } catch (error) {
          assertPlain(error, name);
          if (/: \w+ is missing$/.test(error.message)) refused++;
          else assert.ok(count > 0, error.message);
        }
      });
    }
  });
  assert.ok(refused > 300, `only ${refused} calls were refused`);
});

test('loadGraph says what a file is, if it is no model', async () => {
  const tl = await createContext();
  const weights = Float32Array.from({ length: 256 }, (_, i) => Math.sin(i + 1));
  const files = [
    [Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1'), /a picture, not a model/],
    [Buffer.from('time,level\n1,2\n3,4\n'), /CSV/],
    [new File([weights], 'group1-shard1of1.bin'), /a shard of weights: load its model\.json/],
  ];
  for (const [file, message] of files) await assert.rejects(tl.loadGraph(file), message);
});
