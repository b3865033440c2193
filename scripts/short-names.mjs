// Shortens the properties and wasm exports that only js/core and js/graph use.
import { transformSync } from 'esbuild';

/** None may also be a public name or a built-in one, nor be used as a string or by a test. */
const INTERNAL = `
  slot scope before after used weak traced enter slotOf post lanes clock depth u32 f64 items
  parcel tally books holds twins counted patience parkedShape parkedCount parkedBytes hadParked
  ended disposed scopes borrows calls tracer dtypeAt shapeAt checkAlive checkOpen checkOwn
  checkNotBorrowing forget moveTo drop move park pack tallyFor elementsAs storagesByLastUse
  sharers collected sparedBytes mostBytes mostCount residentBytes residentCount openScopes
  parkIfDue usage recover withText withBlock findMailbox growMailbox mailboxCapacity
  callForAddress mostPages refresh growTo readSource takesTensor allowed fallback types withFacts
  session ports elements address

  readGraph saveGraph buildGraph buildFunction buildNode buildInput buildAttr buildPort sealGraph
  dtypeNumbered dequantize releaseGraph portName functionAt findTensor describeNode newFacts
  deleteFacts assume factAt reserveMailbox findOp mailbox newSession newStream
  describeStream advance resetStream header createStrided writeStrings createBuffer
  thaw isUnique unshare findBlock beginTrace endTrace traceInput traceOutput traceCaptured
  finishTrace tracedFact useThreads execute release share __wasm_call_ctors`
  .trim()
  .split(/\s+/);

const LETTERS = 'ABCDEFGHIJKLMNOPQRSUVWXYZ';
const shorten = (i) =>
  ['', '_', '$', 'a', 'b', 'c'][Math.floor(i / LETTERS.length)] + LETTERS[i % LETTERS.length];

export const SHORT_NAMES = new Map(INTERNAL.map((name, i) => [name, shorten(i)]));

const options = {
  mangleProps: new RegExp(`^(${INTERNAL.join('|')})$`),
  mangleCache: Object.fromEntries(SHORT_NAMES),
};

/** The bundler's half; finish-wasm.mjs has the other. */
export const shortNames = {
  name: 'short-names',
  renderChunk: (code) => transformSync(code, options).code,
};
