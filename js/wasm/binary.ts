// Finds and compiles wasm files.
import { type ErrorCode, mustBe, TensorletError } from '../base/errors.js';
import { bytesOf, classOf, nodeModule } from '../base/host.js';
import { decodeText } from '../base/text.js';
import type { ContextOptions } from './options.js';

/** The package's, from the bundler. */
declare const VERSION: string;

export interface Variant {
  readonly relaxedSimd: boolean;
  readonly shared: boolean;
}

export interface Binary extends Variant {
  readonly module: WebAssembly.Module;
  /** `tensorlet`, `core` or the name of a module. */
  readonly name: string;
  /** Whether it holds the core and every module. */
  readonly isComplete: boolean;
}

/**
 * Where the variants of a binary are: plain, relaxed SIMD, threads, and both. Each is spelled out,
 * since bundlers must see every file.
 */
export type Locations = readonly (() => URL)[];

const EMPTY_MODULE = [0, 97, 115, 109, 1, 0, 0, 0];
/** A function that uses `i8x16.relaxed_swizzle`. */
const RELAXED_SECTIONS = [
  1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 15, 1, 13, 0, 65, 1, 253, 15, 65, 2, 253, 15, 253, 128, 2,
  11,
];

export const hasRelaxedSimd = (): boolean =>
  WebAssembly.validate(new Uint8Array([...EMPTY_MODULE, ...RELAXED_SECTIONS]));

function refuse(code: ErrorCode, source: unknown, problem: string, cause?: unknown): never {
  const remedy = `Serve the .wasm files of tensorlet ${VERSION} as they are, or pass one as the wasm option`;
  throw new TensorletError(code, `${source} ${problem}. ${remedy}`, { cause });
}

/** Fails if the host compiles no WebAssembly at all, whatever the file. */
async function checkMayCompile(): Promise<void> {
  await WebAssembly.compile(new Uint8Array(EMPTY_MODULE)).catch((cause: Error) => {
    throw new TensorletError(
      'FAILED_PRECONDITION',
      `this host forbids compiling WebAssembly (${cause.message}). In a page, add ` +
        "'wasm-unsafe-eval' to script-src in the Content Security Policy. Elsewhere, import " +
        "'tensorlet/tensorlet.wasm' as a module and pass it as the wasm option",
      { cause },
    );
  });
}

/** Node reads paths and `file:` URLs from disk. A host such as Electron serves other schemes. */
async function read(location: string): Promise<Uint8Array> {
  const fs = /^(?!file:)[a-z][\w+.-]+:/i.test(location) ? undefined : nodeModule('fs');
  let response: Response;
  try {
    if (fs) return fs.readFileSync(/^file:/i.test(location) ? new URL(location) : location);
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
  const module = await WebAssembly.compile(bytes as BufferSource).catch(async (error: Error) => {
    await checkMayCompile();
    refuse('DATA_LOSS', label, `did not compile (${error.message})`, error);
  });
  return identify(module, label);
}

/** Reads the section that scripts/label-wasm.mjs adds. */
function identify(module: WebAssembly.Module, label: unknown): Binary {
  const [section = []] = WebAssembly.Module.customSections(module, 'tensorlet');
  const [version, file] = decodeText(new Uint8Array(section as ArrayBuffer)).split(' ');
  if (version !== VERSION) {
    refuse('FAILED_PRECONDITION', label, version ? `is of version ${version}` : 'is not Tensorlet');
  }
  const [name, ...variant] = file.split(/[-.]/);
  return {
    module,
    name,
    isComplete: name === 'tensorlet',
    relaxedSimd: variant.includes('relaxed'),
    shared: variant.includes('threads'),
  };
}

export async function givenBinary(wasm: ContextOptions['wasm']): Promise<Binary> {
  if (wasm instanceof WebAssembly.Module) return identify(wasm, 'the module');
  const bytes = bytesOf(wasm);
  if (bytes) return compile(bytes, 'the wasm option');
  if (typeof wasm !== 'string' && classOf(wasm) !== 'URL' && !(wasm instanceof URL)) {
    mustBe('wasm', 'a URL, bytes or a WebAssembly.Module', wasm);
  }
  return compile(await read(`${wasm}`), wasm);
}

async function compileAt(locate: () => URL): Promise<Binary> {
  let url: string;
  try {
    url = `${locate()}`;
  } catch (error) {
    refuse('NOT_FOUND', 'the wasm binary', 'cannot be fetched on this host', error);
  }
  return compile(await read(url), url);
}

/** Contexts share compiled code, and what the engine has optimised of it. */
const compiled = new Map<() => URL, Promise<Binary>>();

function once(key: () => URL, make: () => Promise<Binary>): Promise<Binary> {
  const binary = compiled.get(key) ?? make();
  compiled.set(key, binary);
  // A failure may pass.
  binary.catch(() => compiled.delete(key));
  return binary;
}

const locate = (locations: Locations, { relaxedSimd, shared }: Variant): (() => URL) =>
  locations[Number(relaxedSimd) + 2 * Number(shared)];

export function ownBinary(locations: Locations, variant: Variant): Promise<Binary> {
  const location = locate(locations, variant);
  return once(location, () => compileAt(location));
}

/**
 * A bundler that leaves files behind, as esbuild does, still takes this module along. Vite leaves
 * them only for a server. For a page it must skip the module, or every worker would hold a copy.
 */
async function importEmbedded() {
  const onViteServer =
    (import.meta as { env?: { SSR: boolean } }).env?.SSR && import('./embedded.js');
  return onViteServer || import(/* @vite-ignore */ './embedded.js');
}

/** As `ownBinary`, for the binary that a context starts from, which has a stand-in. */
export function mainBinary(locations: Locations, variant: Variant): Promise<Binary> {
  const location = locate(locations, variant);
  return once(location, () =>
    compileAt(location).catch(async (error) => {
      const embedded = await importEmbedded().catch(() => undefined);
      // On a server the size does not matter, and a bundler's addresses may be for the browser.
      if (!embedded || !(embedded.wasBundled || nodeModule('fs'))) throw error;
      return compile(embedded.bytes(), 'the embedded binary');
    }),
  );
}
