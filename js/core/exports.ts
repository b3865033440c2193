/** The functions of src/api/exports. A negative result is an error; see exports.h there. */
export interface CoreExports {
  /** Sets up the allocator. */
  __wasm_call_ctors(): void;
  start(entropyHigh: number, entropyLow: number, engineSpills: boolean): number;
  /** Only the shared-memory binaries have it. */
  useThreads(size: number): void;
  message(): number;
  mailbox(): number;
  reserveMailbox(count: number): number;
  allocate(bytes: number): number;
  free(block: number): void;
  allocatedBytes(): number;
  failAllocation(nth: number): number;

  header(slot: number): number;
  create(dtype: number, buffer: boolean, source: number): number;
  createStrided(source: number): number;
  createBuffer(dtype: number): number;
  writeStrings(slot: number, strings: number): number;
  share(slot: number): number;
  release(slot: number): void;
  freeze(slot: number): number;
  thaw(slot: number): number;
  isUnique(slot: number): boolean;
  unshare(slot: number): number;
  findBlock(slot: number): number;
  assign(slot: number, elements: number, count: number, repeat: boolean): number;

  findOp(name: number): number;
  opAt(index: number): number;
  describeOp(op: number): number;
  execute(op: number, name: number): number;
}
