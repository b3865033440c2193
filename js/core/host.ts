/** A module of Node's, or undefined on any other host. Bundlers see no import to resolve. */
export const nodeModule: NodeJS.Process['getBuiltinModule'] = (name: string) =>
  globalThis.process?.getBuiltinModule?.(name) as never;

/** Firefox's engine alone has this class, in pages, workers and worklets alike. */
export const isSpiderMonkey = (): boolean => 'InternalError' in globalThis;
