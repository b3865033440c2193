// A bundler plugin that shortens the properties that only js/core and js/graph use.
import { transformSync } from 'esbuild';

/** None may also be a public name, a built-in one or a wasm export. */
const INTERNAL =
  `slot scope before after used weak traced enter slotOf post lanes clock depth u32 f64
  items parcel tally books holds twins counted patience parkedShape parkedCount parkedBytes hadParked
  ended disposed scopes borrows calls tracer dtypeAt shapeAt checkAlive checkOpen checkOwn
  checkNotBorrowing forget moveTo drop move park pack tallyFor elementsAs storagesByLastUse sharers
  collected sparedBytes mostBytes mostCount residentBytes residentCount openScopes parkIfDue usage
  recover withText withBlock findMailbox growMailbox mailboxCapacity callForAddress mostPages refresh
  growTo readSource takesTensor allowed fallback types withFacts session ports elements address`.split(
    /\s+/,
  );

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
const mangleCache = Object.fromEntries(
  INTERNAL.map((name, i) => [name, ['', '_', '$'][Math.floor(i / 26)] + LETTERS[i % 26]]),
);
const mangleProps = new RegExp(`^(${INTERNAL.join('|')})$`);

export const shortNames = {
  name: 'short-names',
  renderChunk: (code) => transformSync(code, { mangleProps, mangleCache }).code,
};
