import { invalid, show } from './errors.js';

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
  if (typeof options !== 'object' || !options) invalid(`the options are ${show(options)}`);
  const {
    threads = 'auto',
    memoryLimit = ADDRESSABLE_BYTES,
    defaultFloat = 'float64',
    relaxedSimd = 'auto',
    wasm,
    ...others
  } = options;
  const check = (name: keyof ContextOptions, valid: boolean, wanted: string): void => {
    if (!valid) invalid(`option ${name} is ${show(options[name])}, but must be ${wanted}`);
  };
  for (const name in others) invalid(`there is no option named ${show(name)}`);
  check('threads', threads === 'auto' || (Number.isInteger(threads) && threads > 0), 'a count');
  check('memoryLimit', typeof memoryLimit === 'number' && memoryLimit >= 2 ** 20, '1 MiB or more');
  check('defaultFloat', ['float32', 'float64'].includes(defaultFloat), 'float32 or float64');
  check('relaxedSimd', ['auto', true, false].includes(relaxedSimd), 'auto or a boolean');
  return {
    threads,
    memoryLimit: Math.min(memoryLimit, ADDRESSABLE_BYTES),
    defaultFloat,
    relaxedSimd: relaxedSimd !== false,
    wasm,
  };
}
