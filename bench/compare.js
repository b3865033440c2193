// Runs one case on every engine that has it, checks the results, and times them.
import { agree, generate, permuted, randomFrom } from './data.js';
import { race } from './timing.js';

async function prepareAll(engines, testCase, arrays) {
  const entrants = [];
  const notes = [];
  for (const engine of engines) {
    try {
      const runner = await engine.prepare(testCase, arrays);
      if (runner) entrants.push({ ...runner, name: engine.name, result: await runner.roundTrip() });
    } catch (error) {
      if (engine === engines[0]) throw error;
      notes.push(`${engine.name} failed: ${String(error.message ?? error).slice(0, 70)}`);
    }
  }
  return { entrants, notes };
}

function inOurLayout({ result, channelsFirst }, testCase) {
  if (!channelsFirst || !testCase.channelsFirst) return result;
  const shape = testCase.channelsFirst.output;
  return permuted({ data: result, shape }, [0, ...[...shape.keys()].slice(2), 1]).data;
}

/** Copies as many bytes as the case reads and writes, in a block of the same size. */
function bandwidthLimit(bytes) {
  const half = Math.ceil(bytes / 128) * 64;
  const block = new Uint8Array(2 * half).fill(1);
  return { run: () => block.copyWithin(half, 0, half) };
}

/** The copies in and out that onnxruntime-web makes on every run. */
function transfers(arrays, result) {
  const pairs = arrays
    .filter((it) => !it.constant && it.dtype !== 'string')
    .map(({ data }) => [data.slice(), data]);
  return {
    run() {
      for (const [target, source] of pairs) target.set(source);
      result.slice();
    },
  };
}

/**
 * Gives `{ times, ratio, share, notes, agreed }`. The first engine is ours. `share` is of the
 * machine's limit: its FMA peak for a case with `flops` (NaN if unknown), else its copy bandwidth.
 */
export async function compare(engines, testCase, { roundTrip, peaks }) {
  const random = randomFrom(1);
  const arrays = testCase.inputs.map((spec) => generate(spec, random));
  const { entrants, notes } = await prepareAll(engines, testCase, arrays);
  const [ours] = entrants;
  const racers = entrants.filter((entrant) => {
    const same =
      entrant === ours || agree(ours.result, inOurLayout(entrant, testCase), testCase.tolerance);
    if (!same) notes.push(`${entrant.name} disagrees`);
    return same;
  });
  const moved = arrays.reduce((sum, { data }) => sum + data.byteLength, ours.result.byteLength);
  const runners = racers.map((it) => (roundTrip ? { ...it, run: it.roundTrip } : it));
  const [copy, transfer, ...raw] = await race(
    [bandwidthLimit(testCase.bytes ?? moved), transfers(arrays, ours.result), ...runners].map(
      (runner, i) => ({ ...runner, isYardstick: i < 2 }),
    ),
  );
  const times = {};
  for (const [i, { name, alwaysCopies }] of racers.entries()) {
    times[name] = alwaysCopies && !roundTrip ? Math.max(raw[i] - transfer, copy) : raw[i];
  }
  for (const entrant of entrants) await entrant.dispose();
  const [own, ...others] = Object.values(times);
  const peak = peaks?.[arrays[0]?.dtype];
  const limit = Math.max(testCase.flops ? testCase.flops / peak : 0, copy);
  return {
    times,
    ratio: others.length ? Math.min(...others) / own : undefined,
    share: limit / own,
    notes,
    agreed: racers.length > 1,
  };
}
