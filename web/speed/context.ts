import { createContext } from 'tensorlet/core';
import { codegen, fusion, products, statistics } from 'tensorlet/modules';

/** `fusion` runs a chain in one pass, and `codegen` turns a scan into a loop of wasm. */
export const createSpeedContext = () =>
  createContext({ use: [codegen, fusion, products, statistics], threads: 1 });

export type Context = Awaited<ReturnType<typeof createSpeedContext>>;
