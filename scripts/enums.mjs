// The enums of the C header, for scripts and tests: each member's name, at the index of its value.
import { readFileSync } from 'node:fs';

const header = readFileSync(new URL('../include/tensorlet.h', import.meta.url), 'utf8');

/** The first member of each stands for none, and is named ''. */
function namesOf(type, prefix) {
  const [body] = header.match(new RegExp(`enum ${type} {[^}]*}`));
  const members = body.matchAll(new RegExp(`^ +${prefix}(\\w+),`, 'gm'));
  return Array.from(members, ([, name], value) => (value ? name.toLowerCase() : ''));
}

export const DTYPES = namesOf('tl_dtype', 'TL_');
export const ATTR_KINDS = namesOf('tl_attr_kind', 'TL_ATTR_');

/** Those that a tensor can have. */
export const TENSOR_DTYPES = DTYPES.filter((name) => name && name !== 'variant');
