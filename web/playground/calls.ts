// Calls a function by its name, with arguments typed in by the user. Nothing is evaluated as code.
import { type Context, Tensor } from 'tensorlet';

type AnyFunction = (...args: unknown[]) => unknown;
export type Call = [name: string, args: string];

const NOT_FOR_TENSORS =
  /^(borrow|buffer|compile|dispose|keep|loadGraph|memory|scan|tidy|trace|\w+ImageData)$/;

const taps = (rows: number[][]): string =>
  JSON.stringify(rows.map((row) => row.map((tap) => [[tap], [tap], [tap]])));

export const PICTURE_RECIPES: Record<string, Call> = {
  Grey: ['mean', 'x, 2'],
  Blur: ['avgPool', 'x, 9, 1, "same"'],
  Edges: [
    'depthwiseConv2d',
    `x, ${taps([
      [0, 1, 0],
      [1, -4, 1],
      [0, 1, 0],
    ])}, 1, "valid"`,
  ],
  Invert: ['sub', '255, x'],
  Threshold: ['greater', 'x, 128'],
  Mirror: ['reverse', 'x, 1'],
  Shrink: ['image.resizeBilinear', 'x, [48, 72]'],
  'Sort rows': ['sort', 'x, 1'],
};

export const SERIES_RECIPES: Record<string, Call> = {
  'Rolling mean': ['rollingMean', 'x, 50'],
  'Rolling std': ['rollingStd', 'x, 50'],
  Difference: ['diff', 'x, 1, 0'],
  Smooth: ['ewm', 'x, 0.02'],
  Sort: ['sort', 'x, 0'],
  Transpose: ['transpose', 'x'],
  Median: ['median', 'x, 0'],
};

/** Every function that can give a tensor, by a name such as `add` or `image.resizeBilinear`. */
export function functionsOf(tl: Context): Map<string, AnyFunction> {
  const entries = (group: object, prefix: string): [string, AnyFunction][] =>
    Object.entries(group).flatMap(([name, member]) => {
      if (typeof member === 'object') return entries(member, `${name}.`);
      return typeof member === 'function' && !NOT_FOR_TENSORS.test(name)
        ? [[prefix + name, member]]
        : [];
    });
  return new Map(entries(tl, '').sort(([a], [b]) => a.localeCompare(b)));
}

export function parseArguments(text: string, x: Tensor): unknown[] {
  const json = text.replace(/"(?:\\.|[^"\\])*"|\bx\b/g, (token) =>
    token === 'x' ? '{"$x":1}' : token,
  );
  try {
    return JSON.parse(`[${json}]`, (_, value) => (value?.$x ? x : value));
  } catch {
    throw new Error(
      `The arguments must be JSON values or x, with commas between them, not: ${text}`,
    );
  }
}

/** A function that gives several tensors is followed by its first. */
export function firstTensor(result: unknown): Tensor {
  const found = [result, ...Object.values(result as object)].find((it) => it instanceof Tensor);
  if (!found) throw new Error('That call gave no tensor');
  return found as Tensor;
}
