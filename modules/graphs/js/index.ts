export { compile } from './compile.js';
export { scan } from './scan.js';
export { trace } from './trace.js';
