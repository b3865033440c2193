/** A module of Node's, or undefined on any other host. Bundlers see no import to resolve. */
export const nodeModule: NodeJS.Process['getBuiltinModule'] = (name: string) =>
  globalThis.process?.getBuiltinModule?.(name) as never;
