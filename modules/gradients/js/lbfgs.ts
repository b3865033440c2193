// L-BFGS within bounds. Parameters that press on a bound are left out of the direction. The first
// guess at the inverse Hessian is a diagonal that learns each parameter's scale (Gilbert and
// Lemaréchal, 1989).

import { isUsable, type Objective, type Point, searchLine, slopeAt } from './line-search.js';
import { dot, type Vector } from './parameters.js';

const KEPT_PAIRS = 16;
/** A descent ends after this many steps in a row that achieve nothing. */
const MOST_IDLE_STEPS = 3;

interface Pair {
  readonly step: Vector;
  readonly change: Vector;
}

function addScaled(to: Vector, scale: number, from: Vector): void {
  for (let i = 0; i < to.length; i++) to[i] += scale * from[i];
}

class Curvature {
  private readonly pairs: Pair[] = [];
  private diagonal: Vector;

  constructor(diagonal: Vector) {
    this.diagonal = diagonal;
  }

  learn(step: Vector, change: Vector): void {
    const bend = dot(step, change);
    const old = this.diagonal;
    const ratio = change.reduce((sum, it, i) => sum + it * it * old[i], 0) / bend;
    const length = step.reduce((sum, it, i) => sum + (it * it) / old[i], 0);
    if (!(bend > 0 && ratio > 0 && Number.isFinite(ratio))) return;
    if (this.pairs.push({ step, change }) > KEPT_PAIRS) this.pairs.shift();
    this.diagonal = old.map((it, i) => {
      const kept = (ratio / it) * (1 - step[i] ** 2 / it / length);
      const next = 1 / (kept + change[i] ** 2 / bend);
      return next > 0 && Number.isFinite(next) ? next : it / ratio;
    });
  }

  /** Newton's step for the parameters that are not `held`. */
  direction(gradient: Vector, held: boolean[]): Vector {
    const isAnyHeld = held.includes(true);
    const free = (v: Vector): Vector => (isAnyHeld ? v.map((it, i) => (held[i] ? 0 : it)) : v);
    const pairs = this.pairs
      .map(({ step, change }) => ({ step: free(step), change: free(change), bend: 0, part: 0 }))
      .filter((pair) => {
        pair.bend = dot(pair.step, pair.change);
        return pair.bend > 0;
      });
    const direction = free(gradient).map((it) => -it);
    for (const pair of pairs.toReversed()) {
      pair.part = dot(pair.step, direction) / pair.bend;
      addScaled(direction, -pair.part, pair.change);
    }
    for (let i = 0; i < direction.length; i++) direction[i] *= this.diagonal[i];
    for (const { step, change, bend, part } of pairs) {
      addScaled(direction, part - dot(change, direction) / bend, step);
    }
    return direction;
  }
}

export class Minimizer {
  point: Point;
  iterations = 0;
  private readonly objective: Objective;
  /** The size of each parameter at the start, or 1 where that says nothing. */
  private readonly typical: Vector;

  constructor(objective: Objective, start: Point) {
    this.objective = objective;
    this.point = start;
    this.typical = start.x.map((it) => Math.abs(it) || 1);
  }

  /** Whether it found a minimum. It descends afresh until that no longer moves it. */
  run(limit: number): boolean {
    const { precision } = this.objective;
    for (;;) {
      const before = this.point;
      if (!this.descend(limit)) return false;
      const isStill = this.distanceFrom(before) <= Math.sqrt(precision);
      if (!isStill && this.gainsOn(before)) continue;
      if (this.isStationary()) {
        if (!this.leaveSaddle()) return true;
      } else if (isStill) {
        return false;
      }
    }
  }

  /** A symmetric start, such as zeros, may have no slope at a maximum or a saddle. */
  private leaveSaddle(): boolean {
    const { point, objective } = this;
    const uneven = point.x.map((it, i) => (it ? this.sizeOf(i) : 1) * Math.sin((i + 1) ** 2));
    const rounding = Math.sqrt(objective.precision) * Math.abs(point.value);
    for (const length of [0.01, -0.01]) {
      const nudged = objective.at(objective.box.move(point.x, uneven, length));
      if (!isUsable(nudged) || !(nudged.value < point.value - rounding)) continue;
      this.point = nudged;
      this.iterations++;
      return true;
    }
    return false;
  }

  private sizeOf(i: number): number {
    return Math.max(Math.abs(this.point.x[i]), 1e-3 * this.typical[i]);
  }

  /** The largest relative change of a parameter. */
  private distanceFrom({ x }: Point): number {
    return this.point.x.reduce(
      (most, it, i) => Math.max(most, Math.abs(it - x[i]) / this.sizeOf(i)),
      0,
    );
  }

  private gainsOn({ value }: Point): boolean {
    return value - this.point.value > 8 * this.objective.precision * Math.abs(value);
  }

  private held(): boolean[] {
    const { x, gradient } = this.point;
    return Array.from(x, (_, i) => this.objective.box.blocks(x, i, -gradient[i]));
  }

  /** A diagonal under which the steepest descent changes no parameter by more than its own size. */
  private firstCurvature(): Curvature {
    const held = this.held();
    const { x, gradient } = this.point;
    const sizes = x.map((it, i) => Math.max(Math.abs(it), this.typical[i]));
    const steepest = sizes.reduce(
      (most, size, i) => Math.max(most, held[i] ? 0 : Math.abs(size * gradient[i])),
      1e-290,
    );
    return new Curvature(sizes.map((size) => size * (size / steepest)));
  }

  /** False if it was cut short by the limit. */
  private descend(limit: number): boolean {
    const curvature = this.firstCurvature();
    for (let idle = 0; idle < MOST_IDLE_STEPS; this.iterations++) {
      if (this.iterations >= limit) return false;
      const from = this.point;
      const direction = curvature.direction(from.gradient, this.held());
      this.point = searchLine(this.objective, from, direction);
      if (this.point === from) break;
      const { x, gradient } = this.point;
      curvature.learn(
        x.map((it, i) => it - from.x[i]),
        gradient.map((it, i) => it - from.gradient[i]),
      );
      const moved = this.distanceFrom(from);
      const { precision } = this.objective;
      const isIdle = moved < precision ** 0.75 || (!this.gainsOn(from) && moved < precision ** 0.4);
      idle = isIdle ? idle + 1 : 0;
    }
    return true;
  }

  /**
   * A descent also stalls at a kink, at the edge of where the function is defined, and where it falls
   * for ever. At a minimum, the curvature just ahead accounts for the slope that is left.
   */
  private isStationary(): boolean {
    const { point, objective } = this;
    const { box, precision } = objective;
    const direction = this.firstCurvature().direction(point.gradient, this.held());
    const slope = slopeAt(point, direction, box);
    // Near the largest floats, the direction is lost to overflow.
    if (!slope) return point.x.every((it, i) => Number.isFinite(it * point.gradient[i]));
    return [precision ** 0.5, precision ** 0.3].some((length) => {
      const [near, far] = [1, 2].map((k) => objective.at(box.move(point.x, direction, k * length)));
      if (!isUsable(near) || !isUsable(far)) return false;
      const rise = dot(far.gradient, direction) - dot(near.gradient, direction);
      const gain = (slope * slope * length) / (2 * rise);
      return rise > 0 && (-slope <= rise || gain <= 100 * precision * Math.abs(point.value));
    });
  }
}
