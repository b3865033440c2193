// Both entries, as a bundler sees them.
import { createContext } from 'tensorlet';
import { createContext as createCore } from 'tensorlet/core';
import { products } from 'tensorlet/modules';
import { fromNpy, toNpy } from 'tensorlet/npy';
import { exercise } from './exercise.js';

/** Runs the entry that the query of `url` names. */
export function exerciseEntry(url) {
  const isCore = new URL(url).searchParams.get('entry') === 'core';
  const copy = (tl, x) => fromNpy(tl, toNpy(x));
  return isCore
    ? exercise(createCore, { use: [products] }, copy)
    : exercise(createContext, {}, copy);
}
