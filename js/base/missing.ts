// What a context says of a function or an op that is in a module which it was not given.
import { MODULE_OPS } from '../generated/catalog.js';
import { TensorletError } from './errors.js';

export function refuseMissing(what: string, module: string): never {
  throw new TensorletError(
    'NOT_FOUND',
    `${what} is in the ${module} module: import { ${module} } from 'tensorlet/modules', and pass ` +
      `it to createContext in use: [${module}]`,
  );
}

/** The module that has an op; undefined if it is the core's, or there is no such op. */
export const moduleOfOp = (op: string): string | undefined =>
  Object.keys(MODULE_OPS).find((module) => MODULE_OPS[module].split(' ').includes(op));
