// Runs every function and method on every kind of operand, and has the compiler confirm that each
// dtype that came out is within the static type. For floats the type may hold no other.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { createContext, Tensor } from 'tensorlet';
import { everyFunction } from '../../../scripts/generate/declarations.mjs';
import { parametersOf } from '../../../scripts/generate/parameters.mjs';
import { tolerate } from '../support/context.js';
import { visitExampleCalls } from '../support/examples.js';
import { complaintsOf } from '../support/typescript.js';
import { DECLARATIONS, DTYPES, isFloat, operandsLike, sourceOf } from './operands.js';

// Many calls are refused, and their stack traces would take much of the time.
Error.stackTraceLimit = 0;

const PROJECT = 'build/dtypes-test';
/** They give no tensor, or one of a dtype that the arguments' types cannot tell. */
const UNTYPED =
  /^(op|compile|grads?|valueAndGrads?|customGrad|scan|trace|loadGraph|multiRNNCell|toImageData|\w+Async)$/;
const FUNCTIONS = everyFunction().filter(({ name }) => !UNTYPED.test(name));

const pathOf = ({ group, name }) => (group ? `${group}.${name}` : name);
const memberOf = (tl, { group, name }) => (group ? tl[group] : tl)[name];

/** By function, the arguments of its longest example. */
async function exampleArguments(tl) {
  const longest = new Map();
  await visitExampleCalls(tl, (_, member, args) => {
    if (args.length > (longest.get(member)?.length ?? -1)) longest.set(member, args);
  });
  const examples = new Map(FUNCTIONS.map((fn) => [fn, longest.get(memberOf(tl, fn))]));
  // The same function may be both in a group and outside it.
  const ofTwin = ({ name }) =>
    [...examples].find(([fn, args]) => fn.name === name && args)?.[1] ??
    assert.fail(`no example calls tl.${name}`);
  return new Map(FUNCTIONS.map((fn) => [fn, examples.get(fn) ?? ofTwin(fn)]));
}

/** Whether the result's type can depend on that of a parameter. */
function isGeneric({ file, nodes }, at) {
  const { params, typeParameters } = nodes.at(-1);
  const { start, end } = params[Math.min(at, params.length - 1)];
  const words = file.text.slice(start, end).split(/\W/);
  return typeParameters?.params.some(({ name }) => words.includes(name.name));
}

/** The places in a call that can vary: each with its values, and how one is put there. */
function placesOf(tl, fn, example) {
  const parameters = Object.entries(parametersOf(fn));
  const place = (values, at, item) => ({
    values,
    isGeneric: isGeneric(fn, at),
    get: (args) => (item === undefined ? args[at] : args[at][item]),
    put: (args, value) =>
      Object.assign([...args], { [at]: item === undefined ? value : args[at].with(item, value) }),
  });
  return parameters.flatMap(([name, kinds], at) => {
    if (name === 'tensors') return example[at].map((it, i) => place(operandsLike(tl, it), at, i));
    if (name === '...tensors') {
      return example.slice(at).map((it, i) => place(operandsLike(tl, it), at + i));
    }
    // An index expression is no operand.
    if (/^(at|with)$/.test(fn.name) && name.endsWith('indices')) return [];
    if (/^dtype/.test(name)) return { ...place([undefined, ...DTYPES], at), isDType: true };
    return /\bvalue\b/.test(kinds) ? place(operandsLike(tl, example[at] ?? 1), at) : [];
  });
}

/** The example with each place varied, with all of one kind, and with every pair in generic places. */
function* callsOf(places, example) {
  yield example;
  for (const { values, put } of places) yield* values.map((value) => put(example, value));
  const operands = places.filter(({ isDType }) => !isDType);
  for (const kind of operands[0]?.values.keys() ?? []) {
    yield operands.reduce((args, { values, put }) => put(args, values[kind]), example);
  }
  const [first, ...others] = places.filter((it) => it.isGeneric && !it.isDType);
  for (const { values, put } of others) {
    for (const value of first.values) {
      yield* values.map((other) => put(first.put(example, value), other));
    }
  }
}

/** The dtype of each tensor in a result, by the way to it. The items of a list share a type. */
function dtypesIn(result, isTuple, path = '') {
  if (result.dtype) return [[`${path}.dtype`, result.dtype]];
  return Object.entries(result).flatMap(([key, item]) =>
    dtypesIn(
      item,
      false,
      Array.isArray(result) ? `${path}[${isTuple ? key : 0}]` : `${path}.${key}`,
    ),
  );
}

function attempt(tl, fn, label, call) {
  const isTuple = fn.nodes.at(-1).returnType.typeAnnotation.type === 'TSTupleType';
  try {
    return tl.tidy(() => dtypesIn(call(), isTuple));
  } catch (error) {
    tolerate(error, label);
  }
}

/** The call as a method, if it can be one. */
function asMethod({ group, name }, args) {
  if (name === 'where') args = [args[1], args[0], args[2]];
  if (name === 'concat' || name === 'stack') args = [...args[0].slice(0, 2), ...args.slice(1)];
  const [x, ...rest] = args;
  return !group && x instanceof Tensor && x[name] ? [x, rest] : [];
}

/** Adds to `seen`, by the source of each call that worked, the dtypes that it gave. */
async function observe(defaultFloat, seen) {
  const tl = await createContext({ defaultFloat, memoryLimit: 2 ** 24 });
  for (const [fn, example] of await exampleArguments(tl)) {
    const note = (callee, args, call, isExact) => {
      const last = args.findLastIndex((it) => it !== undefined);
      const source = `${callee}(${Array.from(args.slice(0, last + 1), sourceOf)})`;
      for (const [path, dtype] of attempt(tl, fn, source, call) ?? []) {
        if (!seen.has(source)) seen.set(source, { fn, isExact, dtypes: {} });
        const { dtypes } = seen.get(source);
        dtypes[path] = (dtypes[path] ?? new Set()).add(dtype);
      }
    };
    tl.tidy(() => {
      const places = placesOf(tl, fn, example);
      // The dtype of `oneHot` depends on whether its numbers are whole.
      const canBeExact = places.length > 0 && fn.name !== 'oneHot';
      for (const args of callsOf(places, example)) {
        const isExact =
          canBeExact && places.every((it) => it.isDType || isFloat(it.get(args) ?? 1));
        note(`tl_${defaultFloat}.${pathOf(fn)}`, args, () => memberOf(tl, fn)(...args), isExact);
        const [x, rest] = asMethod(fn, args);
        if (x) note(`${x.dtype}.${fn.name}`, rest, () => x[fn.name](...rest), isExact);
      }
    });
  }
  tl.dispose();
}

function checkOf(source, { isExact, dtypes }) {
  const checks = Object.entries(dtypes).map(([path, names], i) => {
    const quoted = Array.from(names, (it) => `'${it}'`);
    const within = quoted.map((it) => `${it} satisfies typeof d${i};`).join('');
    return `const d${i} = r${path};${within}${isExact ? `d${i} satisfies ${quoted.join('|')};` : ''}`;
  });
  return `() => { const r = ${source}; ${checks.join('')} };`;
}

test('the static dtype of every result holds the real one, and no other for floats', async () => {
  const seen = new Map();
  for (const defaultFloat of ['float32', 'float64']) await observe(defaultFloat, seen);
  const tried = new Set(Array.from(seen.values(), ({ fn }) => fn));
  assert.deepEqual(FUNCTIONS.filter((fn) => !tried.has(fn)).map(pathOf), []);
  const lines = [
    "import type { Context, Tensor } from 'tensorlet';",
    "declare const tl_float32: Context<'float32'>, tl_float64: Context<'float64'>;",
    ...DECLARATIONS,
    ...Array.from(seen, ([source, entry]) => checkOf(source, entry)),
  ];
  mkdirSync(PROJECT, { recursive: true });
  writeFileSync(`${PROJECT}/calls.ts`, lines.join('\n'));
  const config = { extends: '../../tests/types/tsconfig.json', include: ['.'] };
  writeFileSync(`${PROJECT}/tsconfig.json`, JSON.stringify(config));
  const complaints = complaintsOf(PROJECT).map(
    (it) => `${lines[it.match(/\((\d+),/)?.[1] - 1]}\n${it}`,
  );
  assert.ok(
    !complaints.length,
    `${complaints.length} failed\n${complaints.slice(0, 20).join('\n')}`,
  );
});
