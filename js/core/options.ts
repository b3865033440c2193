import { checkChoice, checkWhole, invalid, mustBe, show } from './errors.js';

export interface ContextOptions {
  /** A count, or `'auto'`. One thread where the host has no shared memory. */
  threads?: number | 'auto';
  /** Bytes of linear memory, from 1 MiB to the default of 4 GiB. */
  memoryLimit?: number;
  /** The dtype of plain numbers, and of `zeros`, `ones` and the like. Default `'float64'`. */
  defaultFloat?: 'float32' | 'float64';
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

export function settle(options: ContextOptions): Settings {
  if (typeof options !== 'object' || !options) mustBe('the options', 'an object', options);
  const {
    threads = 'auto',
    memoryLimit = ADDRESSABLE_BYTES,
    defaultFloat = 'float64',
    relaxedSimd = 'auto',
    wasm,
    ...others
  } = options;
  for (const name in others) invalid(`there is no option named ${show(name)}`);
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
    wasm,
  };
}
