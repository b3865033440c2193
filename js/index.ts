// `tensorlet`: everything, from one binary.
import type { DefaultFloat } from './base/dtypes.js';
import { invalid } from './base/errors.js';
import { type CoreContext, makeContext } from './context/context.js';
import { COMPLETE_BINARY } from './generated/complete-binary.js';
import { type AllFunctions, EVERY_MODULE } from './generated/everything.js';
import { Runtime } from './lifetimes/runtime.js';
import { instantiate } from './wasm/load.js';
import { type ContextOptions, settle } from './wasm/options.js';

export * from '../modules/graphs/js/types.js';
export * from '../modules/streams/js/types.js';
export * from '../modules/tensorflow/js/types.js';
export * from './public.js';
export type { ContextOptions };

/** One wasm instance and its memory, with every function. `F` is its default float. */
export interface Context<F extends DefaultFloat = DefaultFloat>
  extends CoreContext<F>,
    AllFunctions<F> {}

/**
 * Loads the wasm module and starts a context.
 * @example
 * const tl = await createContext({ defaultFloat: 'float32' });
 */
export async function createContext<F extends DefaultFloat = 'float64'>(
  options: ContextOptions<F> = {},
): Promise<Context<NoInfer<F>>> {
  const settings = settle(options, []);
  const loaded = await instantiate(settings, COMPLETE_BINARY, []);
  if (!loaded.linker.isComplete)
    invalid("the wasm option is the core, which is for 'tensorlet/core'");
  return makeContext(new Runtime(loaded, settings), loaded.relaxedSimd, EVERY_MODULE) as Context<F>;
}
