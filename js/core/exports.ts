/**
 * The functions of src/api/exports. Graphs and texts are addresses, and a negative result is an
 * error; see exports.h there.
 */
export interface Exports {
  /** Sets up the allocator. */
  __wasm_call_ctors(): void;
  start(entropyHigh: number, entropyLow: number, engineSpills: boolean): number;
  /** Only the shared-memory binaries have it. */
  useThreads(size: number): boolean;
  message(): number;
  mailbox(): number;
  reserveMailbox(count: number): number;
  allocate(bytes: number): number;
  free(block: number): void;
  allocatedAt(): number;
  takeRefusedBytes(): number;
  compact(): void;
  workspaceBytes(): number;
  allocatedBytes(): number;
  failAllocation(nth: number): number;

  headerAt(slot: number): number;
  createHandle(dtype: number, buffer: boolean, source: number): number;
  createStrided(source: number): number;
  shareHandle(slot: number): number;
  releaseHandle(slot: number): void;
  freezeBuffer(slot: number): number;
  totalBytes(slot: number): number;
  isUnique(slot: number): boolean;
  unshare(slot: number): number;
  findBlock(slot: number): number;
  assignBlock(slot: number, elements: number, count: number, repeat: boolean): number;

  forgetConstants(): void;
  findOp(name: number): number;
  opAt(index: number): number;
  describeOp(op: number): number;
  execute(op: number, name: number): number;

  readGraph(size: number): number;
  buildGraph(): number;
  buildFunction(graph: number, name: number): number;
  buildNode(graph: number, name: number, op: number): number;
  buildInput(graph: number, reference: number): number;
  buildAttr(graph: number, name: number): number;
  buildPort(graph: number, kind: number, name: number, tensor: number): number;
  sealGraph(graph: number): number;
  dtypeNumbered(dataType: number): number;
  dequantize(slot: number, levels: number, scale: number, min: number): void;

  saveGraph(graph: number): number;
  releaseGraph(graph: number): void;
  portName(graph: number, input: boolean, index: number): number;
  findTensor(graph: number, name: number, feed: boolean): number;
  functionAt(graph: number, index: number): number;
  describeNode(graph: number, index: number): number;
  newFacts(graph: number): number;
  deleteFacts(facts: number): void;
  assume(facts: number, name: number, dtype: number, shape: number): number;
  infer(facts: number, lenient: boolean): number;
  factAt(facts: number, node: number, output: number): number;

  beginTrace(name: number): number;
  endTrace(outer: number): void;
  traceInput(name: number, dtype: number, shape: number): number;
  traceOutput(name: number, slot: number): number;
  traceCaptured(index: number): number;
  finishTrace(): number;
  tracedFact(slot: number): number;

  newSession(graph: number): number;
  deleteSession(session: number): void;
  dropPlans(session: number): void;
  sessionGraph(session: number): number;
  sessionBytes(session: number): number;
  archiveSession(session: number): void;
  restoreSession(): number;
  run(session: number, loopLimit: number, elapsed: number): number;

  newStream(
    graph: number,
    streamed: number,
    fixed: number,
    fetches: number,
    length: number,
  ): number;
  deleteStream(stream: number): void;
  describeStream(stream: number, index: number): number;
  advance(stream: number, chunks: number): number;
  streamBytes(stream: number): number;
  archiveStream(stream: number): void;
  restoreStream(graph: number): number;
  resetStream(stream: number): void;
  stateBytes(stream: number): number;
}
