// What a module is to JS. scripts/generate/modules.mjs writes one for each folder of modules/.
import type { ModuleBinary } from '../wasm/modules.js';
import { type DeclaredParameters, PublicFunction } from './arguments.js';

/** The JS side of the core, or of a module. */
export interface ModuleCode {
  readonly name: string;
  /** What its index.ts exports: functions, and groups of them such as `tl.image`. */
  readonly functions: object;
  readonly parameters: Readonly<Record<string, DeclaredParameters>>;
  /** The functions that are also methods of a tensor. */
  readonly methods: string;
  /** Adds to the classes of other modules. */
  readonly install?: () => void;
}

/** A part of Tensorlet, for the `use` option of `tensorlet/core`. It brings those that it needs. */
export interface Module<Name extends string = string> {
  readonly name: Name;
  /** @internal Its own, and that of each module that it needs. */
  readonly code: readonly ModuleCode[];
  /** @internal */
  readonly binary: ModuleBinary;
  /** @internal Of a format: the modules whose ops a model may need. */
  readonly onDemand?: readonly ModuleBinary[];
}

export interface PublicGroup {
  [name: string]: PublicFunction | PublicGroup;
}

const published = new WeakMap<ModuleCode, PublicGroup>();

/** The module's functions, each with the checks of its arguments. */
export function publish(code: ModuleCode): PublicGroup {
  const wrap = (group: object): PublicGroup =>
    Object.fromEntries(
      Object.entries(group).map(([name, member]) => [
        name,
        typeof member === 'function'
          ? new PublicFunction(name, member, code.parameters[name])
          : wrap(member),
      ]),
    );
  if (!published.has(code)) published.set(code, wrap(code.functions));
  return published.get(code) as PublicGroup;
}
