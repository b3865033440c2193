// The bundler writes this module from the doc comments: see scripts/demo-catalogue.mjs.
import type { Context } from 'tensorlet';
import type { Module } from 'tensorlet/core';

export interface FunctionDoc {
  /** Such as `add` or `image.resizeBilinear`. */
  name: string;
  module: string;
  parameters: string;
  description: string;
  example: string;
  /** Runs the example, and shows the value of each of its expressions. */
  run(tl: Context, show: (expression: string, value: unknown) => void): void | Promise<void>;
}

export const FUNCTIONS: FunctionDoc[];
/** The modules that those are in. */
export const MODULES: Module[];
