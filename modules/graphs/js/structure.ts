// The arguments and the results of a compiled function: tensors, and the containers around them.

import { invalid, show } from '../../../js/base/errors.js';
import { classOf } from '../../../js/base/host.js';
import { isStrided } from '../../../js/tensor/convert.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import { isRecord } from './facts.js';

const DEEPEST_NESTING = 32;

export function checkDepth(depth: number): void {
  if (depth > DEEPEST_NESTING) invalid(`values nest over ${DEEPEST_NESTING} deep, or in a circle`);
}

/** In an outline, where a container starts and ends. An object starts with its prototype. */
const ARRAY = Symbol();
const MAP = Symbol();
const SET = Symbol();
const DATE = Symbol();
const OBJECT = Symbol();
const END = Symbol();

export const isTensor = (value: unknown): boolean => value instanceof Tensor;

/** Whether an argument is passed at run time. Any other is part of the signature. */
export const isInput = (value: unknown): boolean =>
  value instanceof Tensor || ArrayBuffer.isView(value) || (isStrided(value) && 'shape' in value);

export interface Walk {
  isLeaf(value: unknown): boolean;
  replace(leaf: unknown): unknown;
  /** Gets everything but the leaves, so that equal outlines mean values that are alike. */
  outline?: unknown[];
}

/** A copy of a value with its leaves replaced. An instance of a class keeps its prototype. */
export function mapLeaves(value: unknown, walk: Walk, depth = 0): unknown {
  if (walk.isLeaf(value)) return walk.replace(value);
  const { outline } = walk;
  if (typeof value !== 'object' || !value) {
    outline?.push(value);
    return value;
  }
  checkDepth(depth);
  const map = (item: unknown): unknown => mapLeaves(item, walk, depth + 1);
  if (Array.isArray(value)) {
    outline?.push(ARRAY, value.length);
    return value.map(map);
  }
  switch (isRecord(value) ? 'Object' : classOf(value)) {
    case 'Map': {
      const entries = [...(value as Map<unknown, unknown>)];
      outline?.push(MAP, entries.length, ...entries.map(([key]) => key));
      return new Map(entries.map(([key, item]) => [key, map(item)]));
    }
    case 'Set':
      outline?.push(SET);
      return new Set(map([...(value as Set<unknown>)]) as unknown[]);
    case 'Date':
      outline?.push(DATE, Number(value));
      return new Date(Number(value));
    case 'Object': {
      const prototype = Object.getPrototypeOf(value);
      const copy = isRecord(value) ? {} : Object.create(prototype);
      outline?.push(OBJECT, prototype);
      for (const key of Reflect.ownKeys(value)) {
        outline?.push(key);
        const item = map((value as Record<PropertyKey, unknown>)[key]);
        if (key in copy) Object.defineProperty(copy, key, { ...WRITABLE, value: item });
        else copy[key] = item;
      }
      outline?.push(END);
      return copy;
    }
    default:
      return invalid(`a compiled function cannot take or return ${show(value)}`);
  }
}

const WRITABLE = { writable: true, enumerable: true, configurable: true };
