// The page's side of browsers.js.
import { setWasmPaths } from '@tensorflow/tfjs-backend-wasm';
import * as dense from './cases/dense.js';
import * as maps from './cases/maps.js';
import * as movement from './cases/movement.js';
import * as reductions from './cases/reductions.js';
import * as small from './cases/small.js';
import { compare } from './compare.js';
import * as jax from './engines/jax-js.js';
import * as numpy from './engines/numpy-ts.js';
import * as tensorlet from './engines/tensorlet.js';
import * as tfjs from './engines/tfjs.js';
import { heading, row } from './report.js';

const HEADLINE =
  /^(add \[|transpose float32 \[1001|sum \[1000003|exp float32|matMul (500|1000)x|conv2d \[1,57)/;

globalThis.runHeadlineCases = async () => {
  setWasmPaths('/bench/node_modules/@tensorflow/tfjs-backend-wasm/dist/');
  const engines = [];
  for (const engine of [tensorlet, tfjs, jax, numpy]) engines.push(await engine.start());
  const names = engines.map(({ name }) => name);
  const lines = [heading(names)];
  for (const testCase of [small, movement, reductions, maps, dense].flatMap(({ cases }) =>
    cases((n) => n),
  )) {
    if (!HEADLINE.test(testCase.name)) continue;
    lines.push(row(names, { name: testCase.name, ...(await compare(engines, testCase, {})) }));
  }
  return lines.join('\n');
};
