// `tensorlet/core`: tensors and their basic ops, and whichever modules `use` names.
import type { DefaultFloat } from './base/dtypes.js';
import { mustBe } from './base/errors.js';
import { refuseMissing } from './base/missing.js';
import { type CoreContext, makeContext } from './context/context.js';
import { installMissingMethod } from './context/methods.js';
import type { Members, Module, ModuleCode } from './context/module.js';
import { coreCode } from './generated/core.code.js';
import { CORE_BINARY } from './generated/core-binary.js';
import { MODULE_FUNCTIONS } from './generated/function-modules.js';
import { Runtime } from './lifetimes/runtime.js';
import { instantiate } from './wasm/load.js';
import { type ContextOptions as CommonOptions, settle } from './wasm/options.js';

export * from './public.js';
export type { Module };

/** By a module's name, its functions and those of the modules that it needs. */
// biome-ignore lint/suspicious/noEmptyInterface: `tensorlet/modules` adds the members
// biome-ignore lint/correctness/noUnusedVariables: they use it
export interface ModuleFunctions<F extends DefaultFloat> {}

type Intersection<Union> = (Union extends unknown ? (it: Union) => void : never) extends (
  it: infer All,
) => void
  ? All
  : never;

/** A context with the modules of these names. `F` is its default float. */
export type Context<
  Names extends string = never,
  F extends DefaultFloat = DefaultFloat,
> = CoreContext<F> & Intersection<ModuleFunctions<F>[Names & keyof ModuleFunctions<F>]>;

export interface ContextOptions<
  Names extends string = string,
  F extends DefaultFloat = DefaultFloat,
> extends CommonOptions<F> {
  /** Modules from `tensorlet/modules`. */
  use?: readonly Module<Names>[];
}

/** Whatever is called in it says where to find it. It must not pass for a promise. */
const missingGroup = (prefix: string, module: string): object =>
  new Proxy(
    {},
    {
      get: (_, name) =>
        typeof name === 'string' && name !== 'then'
          ? () => refuseMissing(prefix + name, module)
          : undefined,
    },
  );

/** A stand-in for every function and group of the modules that are not in use. */
function missingFunctions(used: readonly ModuleCode[]): Members {
  const members: Members = {};
  for (const [module, names] of Object.entries(MODULE_FUNCTIONS)) {
    if (used.some(({ name }) => name === module)) continue;
    for (const entry of names.split(' ')) {
      const [name, ...ofGroup] = entry.split('.');
      const isGroup = name !== entry;
      members[name] = isGroup
        ? missingGroup(`${name}.`, module)
        : () => refuseMissing(name, module);
      for (const method of isGroup ? ofGroup : [name])
        if (method) installMissingMethod(method, module);
    }
  }
  return members;
}

/**
 * Loads the core and the modules in `use`, and starts a context.
 * @example
 * import { createContext } from 'tensorlet/core';
 * import { series } from 'tensorlet/modules';
 * const tl = await createContext({ use: [series] });
 */
export async function createContext<
  Names extends string = never,
  F extends DefaultFloat = 'float64',
>(options: ContextOptions<Names, F> = {}): Promise<Context<NoInfer<Names>, NoInfer<F>>> {
  const settings = settle(options, ['use']);
  const use = options?.use ?? [];
  if (!Array.isArray(use) || !use.every((module) => module?.binary)) {
    mustBe('use', "an array of modules from 'tensorlet/modules'", use);
  }
  const modules: readonly Module[] = use;
  const loaded = await instantiate(
    settings,
    CORE_BINARY,
    modules.map(({ binary }) => binary),
  );
  loaded.linker.onDemand = modules.flatMap(({ onDemand }) => onDemand ?? []);
  const code = [coreCode, ...modules.flatMap((module) => module.code)];
  const rt = new Runtime(loaded, settings);
  return makeContext(rt, loaded.relaxedSimd, code, missingFunctions(code)) as never;
}
