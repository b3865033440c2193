export { compile } from './compile.js';
export { loadGraph } from './load/index.js';
export { scan } from './scan.js';
export { trace } from './trace.js';
