import { createContext } from 'tensorlet/core';
import { products, scans, statistics } from 'tensorlet/modules';

/** `scans` and its needs run a chain in one pass, and turn it and a scan into loops of wasm. */
export const createSpeedContext = () =>
  createContext({ use: [products, scans, statistics], threads: 1 });

export type Context = Awaited<ReturnType<typeof createSpeedContext>>;
