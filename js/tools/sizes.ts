// Finds sizes that a model accepts for the dimensions that it leaves open.

export type Dim = number | string | null;

/** Tried in turn: usual lengths of sequences, sides of images, and lengths of sounds. */
const TRIAL_SIZES = [256, 128, 224, 512, 64, 32, 1024, 16_000, 16, 8, 4, 3, 2, 1];
const MOST_TRIAL_ELEMENTS = 2 ** 22;

const isOpen = (dim: Dim): boolean => typeof dim !== 'number';

/**
 * An open first axis is taken for the batch, and so is every other of the same name. Failing that,
 * only last axes are long; and failing that, all are.
 */
function shapesToTry(shapes: Dim[][]): number[][][] {
  const batches = shapes.filter((shape) => shape.length > 1).map(([first]) => first);
  const guesses: ((shape: Dim[], axis: number) => boolean)[] = [
    (shape, axis) => (shape[axis] ? !batches.includes(shape[axis]) : axis > 0),
    (shape, axis) => axis === shape.length - 1,
    () => true,
  ];
  const sized = (size: number, isLong = guesses[0]): number[][] =>
    shapes.map((shape) =>
      shape.map((dim, axis) => (typeof dim === 'number' ? dim : isLong(shape, axis) ? size : 1)),
    );
  const all = guesses.flatMap((isLong) => TRIAL_SIZES.map((size) => sized(size, isLong)));
  const isSmall = (shape: number[], i: number): boolean =>
    !shapes[i].some(isOpen) || shape.reduce((a, b) => a * b, 1) <= MOST_TRIAL_ELEMENTS;
  const distinct = new Map(all.filter((it) => it.every(isSmall)).map((it) => [`${it}`, it]));
  return distinct.size ? [...distinct.values()] : [sized(1)];
}

/** Calls `run` with whole shapes until it accepts them. If it never does, `refuse` gets its errors. */
export function withSizesThatFit<R>(
  shapes: Dim[][],
  run: (shapes: number[][]) => R,
  refuse: (errors: Error[]) => never,
): R {
  const errors: Error[] = [];
  for (const trial of shapesToTry(shapes)) {
    try {
      return run(trial);
    } catch (error) {
      if ((error as { code?: string }).code !== 'INVALID_ARGUMENT') throw error;
      errors.push(error as Error);
    }
  }
  return refuse(errors);
}
