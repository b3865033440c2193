// Fetches the C of modules, and links it into a running core.
import { exhausted } from '../base/errors.js';
import type { Exports } from '../generated/exports.js';
import { type Binary, type Locations, ownBinary, type Variant } from './binary.js';
import { needsOf, SymbolTable } from './link.js';
import type { Pool } from './pool.js';

/** The C side of a module. */
export interface ModuleBinary {
  readonly name: string;
  /** Those whose symbols it imports. */
  readonly needs: readonly ModuleBinary[];
  readonly locations: Locations;
}

/** The modules and all that they need, each after its needs. */
export const withNeeds = (modules: readonly ModuleBinary[]): ModuleBinary[] => [
  ...new Set(modules.flatMap((module) => [...withNeeds(module.needs), module])),
];

export const fetchModules = (
  modules: readonly ModuleBinary[],
  variant: Variant,
): Promise<Binary[]> => Promise.all(modules.map(({ locations }) => ownBinary(locations, variant)));

export class Linker {
  private readonly linked = new Set<string>();
  /** Those that may be linked when a model turns out to need their ops. */
  onDemand: readonly ModuleBinary[] = [];
  private symbols: SymbolTable | undefined;
  /** Links take turns, since each depends on the table as the last left it. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly binary: Binary,
    private readonly host: WebAssembly.ModuleImports,
    private readonly core: WebAssembly.Exports,
    /** It gains those of each module. */
    private readonly exports: Exports,
    readonly pool: Pool,
  ) {}

  get isComplete(): boolean {
    return this.binary.isComplete;
  }

  has(name: string): boolean {
    return this.isComplete || this.linked.has(name);
  }

  /** Links those that are not linked yet. */
  async link(wanted: readonly ModuleBinary[]): Promise<void> {
    const modules = withNeeds(wanted).filter(({ name }) => !this.has(name));
    const binaries = await fetchModules(modules, this.binary);
    for (const [i, { name }] of modules.entries()) {
      const linking = this.turn.then(() => this.linkOne(name, binaries[i].module));
      this.turn = linking.catch(() => {});
      await linking;
    }
  }

  private async linkOne(name: string, module: WebAssembly.Module): Promise<void> {
    if (this.has(name)) return;
    const { exports } = this;
    this.symbols ??= new SymbolTable(this.host, this.core);
    const { bytes, alignment } = needsOf(module);
    const memoryBase = exports.allocateModule(bytes, alignment) >>> 0;
    if (!memoryBase) exhausted(`linear memory has no room for the ${name} module`);
    const side = { module, memoryBase };
    const instance = await WebAssembly.instantiate(module, this.symbols.importsFor(side));
    this.symbols.add(side, instance);
    // Memory is shared, so no other thread may do this again.
    (instance.exports.__wasm_apply_data_relocs as (() => void) | undefined)?.();
    exports.addOps(this.symbols.addressOf('tl_module_families'));
    copyExports(exports, instance.exports);
    if (this.pool.isShared) exports.announceModule();
    this.pool.addModule(side);
    this.linked.add(name);
  }
}

/** Takes what is for JS, and leaves the C symbols that are for other modules. */
export function copyExports(target: object, exports: WebAssembly.Exports): Exports {
  const forJs = Object.entries(exports).filter(([name]) => !name.includes('_'));
  return Object.assign(target, Object.fromEntries(forJs)) as unknown as Exports;
}
