// Finds and compiles the wasm module.
import { type ErrorCode, mustBe, TensorletError } from './errors.js';
import { bytesOf, classOf, nodeModule } from './host.js';
import type { ContextOptions } from './options.js';
import { decodeText } from './text.js';

/** The package's, from the bundler. */
declare const VERSION: string;

export interface Binary {
  relaxedSimd: boolean;
  shared: boolean;
  module: WebAssembly.Module;
}

/** A module whose one function uses `i8x16.relaxed_swizzle`. */
const RELAXED_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 15, 1, 13, 0, 65, 1, 253, 15,
  65, 2, 253, 15, 253, 128, 2, 11,
];

export const hasRelaxedSimd = (): boolean => WebAssembly.validate(new Uint8Array(RELAXED_PROBE));

/** Spelled out, and apart so that no minifier merges them: bundlers must see each file. */
const URLS = [
  () => new URL('./tensorlet.wasm', import.meta.url),
  () => new URL('./tensorlet-relaxed.wasm', import.meta.url),
  () => new URL('./tensorlet-threads.wasm', import.meta.url),
  () => new URL('./tensorlet-relaxed-threads.wasm', import.meta.url),
];

function refuse(code: ErrorCode, source: unknown, problem: string, cause?: unknown): never {
  const remedy = `Serve the .wasm files of tensorlet ${VERSION} as they are, or pass one as the wasm option`;
  throw new TensorletError(code, `${source} ${problem}. ${remedy}`, { cause });
}

async function read(location: string | URL): Promise<Uint8Array> {
  const fs = /^(https?|data|blob):/.test(`${location}`) ? undefined : nodeModule('fs');
  let response: Response;
  try {
    if (fs) return fs.readFileSync(/^file:/.test(`${location}`) ? new URL(location) : location);
    response = await fetch(location);
    if (response.ok) return new Uint8Array(await response.arrayBuffer());
  } catch (error) {
    refuse('NOT_FOUND', location, `could not be read (${(error as Error).message})`, error);
  }
  refuse('NOT_FOUND', location, `answered with status ${response.status}`);
}

async function compile(bytes: Uint8Array, label: unknown): Promise<Binary> {
  if (/^\s*</.test(decodeText(bytes.subarray(0, 64)))) {
    refuse('DATA_LOSS', label, 'is an HTML page, not WebAssembly');
  }
  const module = await WebAssembly.compile(bytes as BufferSource).catch((error: Error) =>
    refuse('DATA_LOSS', label, `did not compile (${error.message})`, error),
  );
  return identify(module, label);
}

/** Reads the section that scripts/finish-wasm.mjs adds. */
function identify(module: WebAssembly.Module, label: unknown): Binary {
  const [section = []] = WebAssembly.Module.customSections(module, 'tensorlet');
  const [version, name] = decodeText(new Uint8Array(section as ArrayBuffer)).split(' ');
  if (version !== VERSION) {
    refuse('FAILED_PRECONDITION', label, version ? `is of version ${version}` : 'is not Tensorlet');
  }
  return { module, relaxedSimd: name.includes('relaxed'), shared: name.includes('threads') };
}

export async function givenBinary(wasm: ContextOptions['wasm']): Promise<Binary> {
  if (wasm instanceof WebAssembly.Module) return identify(wasm, 'the module');
  const bytes = bytesOf(wasm);
  if (bytes) return compile(bytes, 'the wasm option');
  if (typeof wasm !== 'string' && classOf(wasm) !== 'URL') {
    mustBe('wasm', 'a URL, bytes or a WebAssembly.Module', wasm);
  }
  return compile(await read(wasm as URL), wasm);
}

async function findBinary(index: number): Promise<Binary> {
  try {
    const url = URLS[index]();
    return await compile(await read(url), url);
  } catch (error) {
    // A bundler that leaves files behind, as esbuild does, still takes this module along.
    const embedded = await import('./embedded.js').catch(() => undefined);
    if (embedded?.wasBundled) return compile(embedded.bytes(), 'the embedded binary');
    if (error instanceof TensorletError) throw error;
    refuse('NOT_FOUND', 'the wasm binary', 'cannot be fetched on this host', error);
  }
}

/** Contexts share compiled code, and what the engine has optimised of it. */
const found: Binary[] = [];

export async function ownBinary(relaxedSimd: boolean, shared: boolean): Promise<Binary> {
  const index = Number(relaxedSimd) + 2 * Number(shared);
  found[index] ??= await findBinary(index);
  return found[index];
}
