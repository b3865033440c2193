// What a module is to JS. scripts/generate/modules.mjs writes one for each folder of modules/.
import type { ModuleBinary } from '../wasm/modules.js';
import type { DeclaredParameters } from './arguments.js';

/** A path is a name, after that of its group if it has one: `image.resizeBilinear`. */
export type FunctionEntry = readonly [
  path: string,
  body: CallableFunction,
  parameters: DeclaredParameters,
  /** Left out if it is also a method of a tensor. */
  isFunctionOnly?: true,
];

/** The JS side of the core, or of a module. */
export interface ModuleCode {
  /** Undefined for the core. */
  readonly name?: string;
  /** What its index.ts exports. */
  readonly functions: readonly FunctionEntry[];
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

/** A context, or a group in one, while it is put together. */
export type Members = Record<string, unknown>;

/** Several modules may add to one group. */
export function addMember(members: Members, path: string, member: unknown): void {
  const [name, group] = path.split('.').reverse();
  if (group) members[group] ??= {};
  ((group ? members[group] : members) as Members)[name] = member;
}
