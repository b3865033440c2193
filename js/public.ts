// Every function, with the checks of its arguments.
import { type DeclaredParameters, PublicFunction } from './core/arguments.js';
import * as functions from './functions/index.js';
import parameters from './functions/parameters.json' with { type: 'json' };

export interface PublicGroup {
  readonly [name: string]: PublicFunction | PublicGroup;
}

const publish = (group: object): PublicGroup =>
  Object.fromEntries(
    Object.entries(group).map(([name, member]) => [
      name,
      typeof member === 'function'
        ? new PublicFunction(
            name,
            member,
            (parameters as Record<string, unknown>)[name] as DeclaredParameters,
          )
        : publish(member),
    ]),
  );

let published: PublicGroup | undefined;

export function publicFunctions(): PublicGroup {
  published ??= publish(functions);
  return published;
}
