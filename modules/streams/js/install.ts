// Adds `stream` to graphs.
import { checkOptions, mustBe } from '../../../js/base/errors.js';
import { refuseMissing } from '../../../js/base/missing.js';
import { integersOf } from '../../../js/base/values.js';
import { entriesOf } from '../../graphs/js/facts.js';
import {
  type Checked,
  type Fetched,
  type OutputTypes,
  type TensorName,
  toFeed,
} from '../../graphs/js/feeds.js';
import { Graph } from '../../graphs/js/graph.js';
import { make } from '../../graphs/js/native.js';
import { Stream, type StreamOptions } from './stream.js';

declare module '../../graphs/js/graph.js' {
  interface Graph<Inputs extends string, Outputs extends OutputTypes> {
    /** A stream over the inputs in `axes`. It fails, naming the node, if the fetches cannot stream. */
    stream<Streamed extends TensorName<Inputs>, Names extends string = keyof Outputs & string>(
      options: StreamOptions<Streamed, Checked<Names, Outputs>, Inputs>,
    ): Stream<Streamed, Fetched<Outputs, NoInfer<Names>>>;
  }
}

/** The size and the step, which are 0 without blocks. */
function blocksOf({ blocks }: StreamOptions): number[] {
  if (blocks == null) return [0, 0];
  checkOptions('blocks', blocks, ['size', 'step']);
  const sizes = [blocks.size, blocks.step ?? blocks.size];
  const valid = sizes.every((it) => Number.isInteger(it) && it > 0);
  return valid ? sizes : mustBe('the size and the step of blocks', 'whole and at least 1', blocks);
}

function startStream(graph: Graph, options: StreamOptions): Stream {
  const { session } = graph;
  const { rt } = session;
  const inputsOf = (option: string, given: unknown) => {
    const entries = entriesOf(option, given as Record<string, unknown>);
    const inputs = graph.lookUpFeeds(entries.map(([name]) => name));
    return inputs.map((input, i) => ({ ...input, value: entries[i][1] }));
  };
  const axes = inputsOf('axes', options?.axes);
  const given = inputsOf('fixed', options.fixed ?? {});
  const states = inputsOf('state', options.state ?? {});
  const [length, ...numbers] = integersOf('axes and length', [
    options.length ?? 0,
    ...axes.map(({ value }) => value),
  ]);
  const streamed = numbers.map((axis, i) => ({
    ...axes[i],
    axis: axis < 0 ? axis + (axes[i].shape?.length ?? 0) : axis,
  }));
  const firsts = states.map((state) => given.find(({ edge }) => `${edge}` === `${state.edge}`));
  const fixed = given.filter((input) => !firsts.includes(input));
  const slots = [...fixed, ...firsts].map((it) => (it ? rt.slotOf(toFeed(it, it.value)) : -1));
  const [fetches, fetched] = graph.lookUpFetches(options.fetches);
  const [, next] = graph.lookUpFetches(states.map(({ value }) => value as string));
  const fed = [...axes, ...fixed, ...states].map(({ edge }) => edge);
  const edges = [...fed, ...fetched, ...next];
  const request = [...edges.flat(), ...streamed.map(({ axis }) => axis), ...slots];
  const [size, step] = blocksOf(options);
  const address = session.graph;
  const attempt = (): number =>
    rt.exports.newStream(
      address,
      axes.length,
      fed.length,
      fetches.length,
      states.length,
      length,
      size,
      step,
    );
  return new Stream(session, make(rt, attempt, request), streamed, fetches);
}

export function install(): void {
  Graph.prototype.stream = function stream(this: Graph, options: StreamOptions) {
    const { rt } = this.session;
    // Contexts share the class.
    if (!rt.linker.has('streams')) refuseMissing('stream', 'streams');
    checkOptions('stream', options, ['axes', 'fetches', 'fixed', 'length', 'blocks', 'state']);
    return rt.enter(startStream, this, options);
  } as Graph['stream'];
}
