export type {} from './install.js';
export { type Frames, Stream, type StreamOptions, type StreamOutput } from './stream.js';
