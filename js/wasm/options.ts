import { checkChoice, checkOptions, checkWhole, mustBe } from '../base/errors.js';

export interface ContextOptions<F extends 'float32' | 'float64' = 'float32' | 'float64'> {
  /** A count, or `'auto'`. One thread where the host has no shared memory. */
  threads?: number | 'auto';
  /** Bytes of linear memory, from 1 MiB to the default of 4 GiB. */
  memoryLimit?: number;
  /** The dtype of plain numbers, and of `zeros`, `ones` and the like. Default `'float64'`. */
  defaultFloat?: F;
  /** `false` gives the same bits on every machine, the bits of a NaN aside. */
  relaxedSimd?: boolean | 'auto';
  /** The binary, for hosts that cannot fetch it. `tensorlet/tensorlet.wasm` runs everywhere. */
  wasm?: string | URL | ArrayBuffer | ArrayBufferView | WebAssembly.Module;
}

export interface Settings {
  threads: number | 'auto';
  memoryLimit: number;
  defaultFloat: 'float32' | 'float64';
  /** Whether it may be used. */
  relaxedSimd: boolean;
  wasm: ContextOptions['wasm'];
}

const ADDRESSABLE_BYTES = 2 ** 32;

/** `extra` names the options that the caller reads itself. */
export function settle(options: ContextOptions, extra: readonly string[]): Settings {
  const known = ['threads', 'memoryLimit', 'defaultFloat', 'relaxedSimd', 'wasm', ...extra];
  checkOptions('createContext', options, known);
  const threads = options?.threads ?? 'auto';
  const memoryLimit = options?.memoryLimit ?? ADDRESSABLE_BYTES;
  const defaultFloat = options?.defaultFloat ?? 'float64';
  const relaxedSimd = options?.relaxedSimd ?? 'auto';
  if (threads !== 'auto') checkWhole('threads', threads);
  if (!(typeof memoryLimit === 'number' && memoryLimit >= 2 ** 20)) {
    mustBe('memoryLimit', '1 MiB or more', memoryLimit);
  }
  checkChoice('defaultFloat', defaultFloat, 'float32', 'float64');
  checkChoice('relaxedSimd', relaxedSimd, 'auto', true, false);
  return {
    threads,
    memoryLimit: Math.min(memoryLimit, ADDRESSABLE_BYTES),
    defaultFloat,
    relaxedSimd: relaxedSimd !== false,
    wasm: options?.wasm,
  };
}
