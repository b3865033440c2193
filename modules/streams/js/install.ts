// Adds `stream` to graphs.
import { checkOptions } from '../../../js/base/errors.js';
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

function startStream(graph: Graph, options: StreamOptions): Stream {
  const { session } = graph;
  const { rt } = session;
  const axes = entriesOf('axes', options?.axes);
  const fixed = entriesOf('fixed', options.fixed ?? {});
  const fed = graph.lookUpFeeds([...axes, ...fixed].map(([name]) => name));
  const [length, ...given] = integersOf('axes and length', [
    options.length ?? 0,
    ...axes.map(([, axis]) => axis),
  ]);
  const streamed = given.map((axis, i) => ({
    ...fed[i],
    axis: axis < 0 ? axis + (fed[i].shape?.length ?? 0) : axis,
  }));
  const [fetches, fetched] = graph.lookUpFetches(options.fetches);
  const slots = fixed.map(([, value], i) => rt.slotOf(toFeed(fed[axes.length + i], value)));
  const edges = fed.map(({ edge }) => edge).concat(fetched);
  const request = [...edges.flat(), ...streamed.map(({ axis }) => axis), ...slots];
  const address = session.graph;
  const attempt = (): number =>
    rt.exports.newStream(address, axes.length, fixed.length, fetches.length, length);
  return new Stream(session, make(rt, attempt, request), streamed, fetches);
}

export function install(): void {
  Graph.prototype.stream = function stream(this: Graph, options: StreamOptions) {
    const { rt } = this.session;
    // Contexts share the class.
    if (!rt.linker.has('streams')) refuseMissing('stream', 'streams');
    checkOptions('stream', options, ['axes', 'fetches', 'fixed', 'length']);
    return rt.enter(startStream, this, options);
  } as Graph['stream'];
}
