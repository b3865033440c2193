export { loadGraph } from './load-graph.js';
