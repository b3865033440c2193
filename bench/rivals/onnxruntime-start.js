// Prints the milliseconds to an engine's first result, for the request on its standard input.
import { readFileSync } from 'node:fs';
import { deserialize } from 'node:v8';
import { ENGINES } from './onnxruntime-engines.js';

const { engine, path, arrays } = deserialize(readFileSync(0));
const start = performance.now();
await (await ENGINES[engine](path, arrays)).run();
process.stdout.write(String(performance.now() - start), () => process.exit());
