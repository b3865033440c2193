// A search along a direction, bent by the bounds, for a point that meets the Wolfe conditions.

import { allFinite, type Box, type Vector } from './parameters.js';

export interface Point {
  readonly x: Vector;
  readonly value: number;
  readonly gradient: Vector;
}

export interface Objective {
  at(x: Vector): Point;
  readonly box: Box;
  /** The relative spacing of its values. */
  readonly precision: number;
}

const SUFFICIENT_DECREASE = 1e-4;
const SUFFICIENT_FLATTENING = 0.9;
const MOST_TRIALS = 60;

export const isUsable = ({ value, gradient }: Point): boolean =>
  Number.isFinite(value) && allFinite(gradient);

export function slopeAt({ x, gradient }: Point, direction: Vector, box: Box): number {
  let slope = 0;
  for (let i = 0; i < x.length; i++) {
    if (!box.blocks(x, i, direction[i])) slope += gradient[i] * direction[i];
  }
  return slope;
}

interface Trial {
  length: number;
  value: number;
  slope: number;
}

/** The lowest point of the cubic through both, kept away from the ends. */
function interpolate(near: Trial, far: Trial): number {
  const width = far.length - near.length;
  const bend = near.slope + far.slope - (3 * (far.value - near.value)) / width;
  const root = Math.sqrt(bend * bend - near.slope * far.slope);
  const part = 1 - (far.slope + root - bend) / (far.slope - near.slope + 2 * root);
  const fallback = near.length ? 0.5 : 0.1;
  return (
    near.length + width * (Number.isNaN(part) ? fallback : Math.min(Math.max(part, 0.05), 0.9))
  );
}

/** Gives `from` itself if there is no better point. */
export function searchLine(objective: Objective, from: Point, direction: Vector): Point {
  const { box, precision } = objective;
  const slope = slopeAt(from, direction, box);
  const rounding = 4 * precision * Math.abs(from.value);
  let best = from;
  let near: Trial = { length: 0, value: from.value, slope };
  let far: Trial | undefined;
  for (let trials = 0, length = 1; trials < MOST_TRIALS && slope < 0; trials++) {
    const x = box.move(from.x, direction, length);
    if (far && x.every((it, i) => it === best.x[i])) break;
    const point = objective.at(x);
    const trial = { length, value: point.value, slope: slopeAt(point, direction, box) };
    const promised = x.reduce((sum, it, i) => sum + (it - from.x[i]) * from.gradient[i], 0);
    // Where the values are lost in rounding, the slope alone decides.
    const ceiling = from.value + SUFFICIENT_DECREASE * Math.min(promised, 0) + rounding;
    const isLower = isUsable(point) && point.value <= Math.min(ceiling, near.value + rounding);
    if (isLower && Math.abs(trial.slope) <= -SUFFICIENT_FLATTENING * slope) return point;
    if (isLower && point.value < best.value) best = point;
    if (isLower && trial.slope < 0) near = trial;
    else far = isUsable(point) ? trial : { length, value: Number.NaN, slope: Number.NaN };
    length = far ? interpolate(near, far) : 8 * length;
  }
  return best;
}
