export type { Compiled } from './compile.js';
export type { Dimension, Fact, PartialFact } from './facts.js';
export {
  type Feeds,
  type Fetches,
  Graph,
  type GraphNode,
  type Port,
  type RunOptions,
} from './graph.js';
export type { LoadOptions } from './load/index.js';
export type { GraphSource } from './load/sources.js';
export { type Frames, Stream, type StreamOptions, type StreamOutput } from './stream.js';
export type { InputSpec } from './trace.js';
