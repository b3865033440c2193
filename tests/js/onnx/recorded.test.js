// Small models against what ONNX Runtime gives: run, saved and loaded, and streamed.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { createContext } from 'tensorlet';
import { onnxCases } from '../../onnx/cases.js';
import { readTensor } from '../../onnx/protobuf.js';
import { assertClose, mapValues, usage } from '../support/context.js';
import { streamed } from '../support/streams.js';

const tl = await createContext({ threads: 1 });
after(() => tl.dispose());

function check(results, { outputs, atol = 2e-5, levels = 0 }) {
  for (const [name, bytes] of Object.entries(outputs)) {
    const [got, expected] = [results[name], readTensor(tl, bytes)];
    assert.deepEqual([name, got.dtype, got.shape], [name, expected.dtype, expected.shape]);
    const numbers = [got, expected].map((x) => x.cast('float64').data());
    if (got.dtype.startsWith('float')) assertClose(...numbers, atol, 1e-5);
    else assertClose(...numbers, levels);
  }
}

function feedsFor({ inputs }, variant) {
  const { x, ...feeds } = mapValues(inputs, (bytes) => readTensor(tl, bytes));
  return variant === 'view' ? { ...feeds, last: x.moveAxis(1, -1) } : { ...feeds, ...(x && { x }) };
}

for (const recorded of onnxCases()) {
  for (const [variant, bytes] of Object.entries(recorded.models)) {
    test(`${recorded.name} (${variant})`, async () => {
      const before = usage(tl);
      const graph = await tl.loadGraph(bytes);
      const reloaded = await tl.loadGraph(graph.save());
      tl.tidy(() => {
        const feeds = feedsFor(recorded, variant);
        check(graph.run(feeds), recorded);
        check(reloaded.run(feeds), recorded);
        if (variant === 'open' && 'streams' in recorded)
          check(
            streamed(tl, graph, feeds.x, recorded.streams, () => 1),
            recorded,
          );
      });
      const ops = graph.nodes.map(({ op }) => op);
      if (recorded.integers)
        assert.deepEqual(
          ops.filter((op) => /^(Conv2D|MatMul|BatchMatMul)/.test(op)),
          [],
        );
      graph.dispose();
      reloaded.dispose();
      assert.deepEqual(usage(tl), before, 'memory leaked');
    });
  }
}
