export type { Compiled } from './compile.js';
export type { Fact, PartialFact, Port } from './facts.js';
export type { Feeds, Fetches } from './feeds.js';
export { Graph, type GraphNode, type RunOptions } from './graph.js';
export type { InputSpec } from './trace.js';
