// Links a side module into an instance, by the WebAssembly tool conventions for dynamic linking.
// Every thread links the same modules in the same order, so their function tables stay alike.

export interface SideModule {
  readonly module: WebAssembly.Module;
  /** The address of its data. */
  readonly memoryBase: number;
}

const MEMORY_INFO = 1;

/** What the module's `dylink.0` section asks for. */
export function needsOf(module: WebAssembly.Module): {
  bytes: number;
  alignment: number;
  tableSlots: number;
} {
  const section = new Uint8Array(WebAssembly.Module.customSections(module, 'dylink.0')[0]);
  let at = 0;
  const readNumber = (): number => {
    const byte = section[at++];
    return byte < 128 ? byte : byte - 128 + 128 * readNumber();
  };
  while (section[at++] !== MEMORY_INFO) {
    const size = readNumber();
    at += size;
  }
  readNumber();
  return { bytes: readNumber(), alignment: 2 ** readNumber(), tableSlots: readNumber() };
}

const globalOf = (value: number, mutable = false): WebAssembly.Global =>
  new WebAssembly.Global({ value: 'i32', mutable }, value);

/** What the modules of one instance can import from the host, the core and each other. */
export class SymbolTable {
  /** Functions, the memory, the table and the stack pointer; and of data, its address. */
  private readonly symbols: Record<string, unknown>;
  private readonly table: WebAssembly.Table;
  /** C compares pointers to functions, so each function has one place in the table. */
  private readonly places = new Map<unknown, number>();
  private placesRead = 0;

  constructor(host: WebAssembly.ModuleImports, core: WebAssembly.Exports) {
    this.symbols = { ...host };
    this.table = core.__indirect_function_table as WebAssembly.Table;
    this.define(core, 0);
  }

  private define(exports: WebAssembly.Exports, memoryBase: number): void {
    for (const [name, value] of Object.entries(exports)) {
      const isData = value instanceof WebAssembly.Global && name !== '__stack_pointer';
      this.symbols[name] = isData ? memoryBase + value.value : value;
    }
  }

  addressOf(name: string): number {
    return this.symbols[name] as number;
  }

  private placeOf(name: string): number {
    const { table, places } = this;
    for (; this.placesRead < table.length; this.placesRead++) {
      places.set(table.get(this.placesRead), this.placesRead);
    }
    const target = this.symbols[name];
    return places.get(target) ?? table.grow(1, target);
  }

  /** Reserves the module's places in the table. Instantiate it with these, and then call `add`. */
  importsFor({ module, memoryBase }: SideModule): WebAssembly.Imports {
    const functions: WebAssembly.ModuleImports = {};
    const data: WebAssembly.ModuleImports = {};
    for (const { module: kind, name } of WebAssembly.Module.imports(module)) {
      if (kind === 'GOT.func') functions[name] = globalOf(this.placeOf(name), true);
      if (kind === 'GOT.mem') data[name] = globalOf(this.addressOf(name), true);
    }
    const env = {
      ...(this.symbols as WebAssembly.ModuleImports),
      __memory_base: globalOf(memoryBase),
      __table_base: globalOf(this.table.grow(needsOf(module).tableSlots)),
    };
    return { env, 'GOT.func': functions, 'GOT.mem': data };
  }

  add({ memoryBase }: SideModule, { exports }: WebAssembly.Instance): void {
    this.define(exports, memoryBase);
  }
}
