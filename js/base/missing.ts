// What a context says of a function that is in a module which it was not given.
import { TensorletError } from './errors.js';

export function refuseMissing(what: string, module: string): never {
  throw new TensorletError(
    'NOT_FOUND',
    `${what} is in the ${module} module: import { ${module} } from 'tensorlet/modules', and pass ` +
      `it to createContext in use: [${module}]`,
  );
}
