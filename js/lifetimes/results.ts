import { Resource } from './resource.js';

const isOther = (value: unknown): boolean => !(value instanceof Resource);

/** The tensors and buffers in a value, however deep in arrays, objects, maps and sets. */
export function resourcesIn(value: unknown): Resource[] {
  if (Array.isArray(value) && value.findIndex(isOther) < 0) return value;
  const found: Resource[] = [];
  let seen: Set<object> | undefined;
  const visit = (item: unknown): void => {
    if (item instanceof Resource) {
      found.push(item);
    } else if (typeof item === 'object' && item && !ArrayBuffer.isView(item)) {
      seen ??= new Set();
      seen.add(item);
    }
  };
  visit(value);
  // A set's iterator reaches what is added while it runs.
  for (const container of seen ?? []) {
    const isCollection =
      Array.isArray(container) || container instanceof Map || container instanceof Set;
    for (const item of isCollection ? container : Object.values(container)) visit(item);
  }
  return found;
}
