// Levenberg–Marquardt as a trust region (Moré, 1978), within bounds. Each parameter is measured by the
// largest effect that it has had on the residuals, so their units do not matter.

import { current } from '../../../js/lifetimes/runtime.js';
import { runAll } from '../../../js/tensor/dispatch.js';
import { asDoubles, type Box, dot, type Vector } from './parameters.js';

/** The Jacobian and the residuals, turned so that they have few rows. */
export interface Linearization {
  readonly columns: Vector[];
  readonly residuals: Vector;
}

export interface Problem {
  /** The sum of the squared residuals. */
  costAt(x: Vector): number;
  /** Undefined where there is no finite one. */
  linearize(x: Vector): Linearization | undefined;
  readonly box: Box;
  readonly precision: number;
}

/** A singular value, with its vectors among the residuals and the parameters. */
interface Mode {
  readonly size: number;
  readonly left: Vector;
  readonly right: Vector;
}

const norm = (v: Vector): number => v.reduce((length, it) => Math.hypot(length, it), 0);

/** Of the columns, each divided by its scale. Those lost in rounding are left out. */
function modesOf(columns: Vector[], scales: Vector, precision: number): Mode[] {
  return current.enter(() => {
    const rows = asDoubles(columns.map((column, i) => column.map((it) => it / scales[i])));
    const [sizes, right, left] = runAll<'float64'>('Svd', [rows]).map((it) => it.data());
    const pick = (vectors: Vector, k: number): Vector =>
      vectors.filter((_, i) => i % sizes.length === k);
    const modes = Array.from(sizes, (size, k) => ({
      size,
      left: pick(left, k),
      right: pick(right, k),
    }));
    return modes.filter(({ size }) => size > 4 * precision * sizes[0]);
  });
}

/** How far to go along each mode, for the least cost within the radius. */
function dampedSteps(modes: Mode[], parts: Vector, radius: number): Vector {
  let damping = 0;
  for (let turn = 0; ; turn++) {
    const weights = parts.map((_, k) => 1 / (modes[k].size ** 2 + damping));
    const steps = parts.map((part, k) => -part * modes[k].size * weights[k]);
    const length = norm(steps);
    if (!(length > 1.1 * radius) || turn === 30) return steps;
    const rate = steps.reduce((sum, it, k) => sum + (it / length) ** 2 * weights[k], 0);
    damping += (length / radius - 1) / rate;
  }
}

const scalesOf = ({ columns }: Linearization): Vector =>
  Float64Array.from(columns, (column) => norm(column) || 1);

/** The inverse of JᵀJ, by rows; undefined if the data do not determine every parameter. */
export function inverseCurvature(model: Linearization, precision: number): Vector | undefined {
  const scales = scalesOf(model);
  const count = scales.length;
  const modes = modesOf(model.columns, scales, count * precision);
  if (modes.length < count) return;
  return new Float64Array(count * count).map((_, at) => {
    const [i, j] = [Math.floor(at / count), at % count];
    const sum = modes.reduce((all, { size, right }) => all + (right[i] * right[j]) / size ** 2, 0);
    return sum / scales[i] / scales[j];
  });
}

export class LeastSquares {
  x: Vector;
  model: Linearization;
  cost: number;
  iterations = 0;
  private readonly problem: Problem;
  private scales: Vector;
  private radius: number;

  constructor(problem: Problem, x: Vector, model: Linearization) {
    this.problem = problem;
    this.x = x;
    this.model = model;
    this.cost = problem.costAt(x);
    this.scales = scalesOf(model);
    this.radius = this.lengthOf(x) || Math.sqrt(this.cost);
  }

  /** Whether it found a minimum. */
  run(limit: number): boolean {
    for (let hasMoved = false, isReined = false; this.iterations < limit; ) {
      if (this.step()) {
        hasMoved = true;
        isReined = false;
        this.iterations++;
      } else if (hasMoved && !this.isStationary()) {
        // The scales may be those of a region that it has long left.
        hasMoved = false;
        this.scales = scalesOf(this.model);
        this.radius = Math.max(this.lengthOf(this.x), Math.sqrt(this.cost));
      } else if (!isReined && !this.isStationary()) {
        isReined = true;
        this.reinIn();
      } else {
        return this.isStationary();
      }
    }
    return false;
  }

  /**
   * A parameter with hardly any effect is given steps so long that each fails. After this, none moves
   * by more than its own size.
   */
  private reinIn(): void {
    this.radius = Math.sqrt(this.cost);
    this.scales = this.scales.map((it, i) =>
      Math.max(it, this.radius / (Math.abs(this.x[i]) || 1)),
    );
  }

  private lengthOf(change: Vector): number {
    return norm(change.map((it, i) => it * this.scales[i]));
  }

  /** The columns, with zeros for the parameters that press on a bound. */
  private freeColumns(): Vector[] {
    const { columns, residuals } = this.model;
    return columns.map((column, i) =>
      this.problem.box.blocks(this.x, i, -dot(column, residuals)) ? column.map(() => 0) : column,
    );
  }

  private predictedGain(change: Vector): number {
    const { columns, residuals } = this.model;
    const effect = residuals.map((_, k) =>
      columns.reduce((sum, it, i) => sum + it[k] * change[i], 0),
    );
    return -2 * dot(effect, residuals) - dot(effect, effect);
  }

  /** Moves to a lower cost, if rounding leaves one to be found. */
  private step(): boolean {
    const { problem, x, cost } = this;
    const { box, precision } = problem;
    const modes = modesOf(this.freeColumns(), this.scales, precision);
    const parts = Float64Array.from(modes, ({ left }) => dot(left, this.model.residuals));
    if (dot(parts, parts) <= precision * cost) return false;
    for (;;) {
      const steps = dampedSteps(modes, parts, this.radius);
      const wanted = this.scales.map(
        (scale, i) => modes.reduce((sum, { right }, k) => sum + right[i] * steps[k], 0) / scale,
      );
      const length = Math.min(norm(steps), this.radius);
      const isTiny = wanted.every((it, i) => !(Math.abs(it) > 4 * precision * Math.abs(x[i])));
      if (isTiny || !(length > precision * Math.sqrt(cost))) return false;
      const next = box.move(x, wanted, 1);
      const nextCost = problem.costAt(next);
      const gain = this.predictedGain(next.map((it, i) => it - x[i]));
      const agreement = gain > 0 ? (cost - nextCost) / gain : 0;
      const model = agreement > 1e-4 ? problem.linearize(next) : undefined;
      if (!model || agreement < 0.25) this.radius = length / (nextCost < 100 * cost ? 2 : 10);
      else if (agreement > 0.75) this.radius = Math.max(this.radius, 2 * length);
      if (!model) continue;
      this.x = next;
      this.cost = nextCost;
      this.model = model;
      this.scales = this.scales.map((it, i) => Math.max(it, norm(model.columns[i])));
      return true;
    }
  }

  /**
   * Whether the residuals are lost in rounding, or at right angles to the effect of each free
   * parameter. Where no parameter has any effect, nothing was fitted.
   */
  private isStationary(): boolean {
    const { columns, residuals } = this.model;
    const { precision } = this.problem;
    const size = norm(residuals);
    const effects = Float64Array.from(columns, (column, i) => norm(column) * Math.abs(this.x[i]));
    const rounding = 100 * precision * norm(effects);
    if (size <= rounding) return true;
    const isIdle = (column: Vector, i: number): boolean =>
      norm(column) * Math.max(Math.abs(this.x[i]), 1) <= precision * size;
    if (columns.every(isIdle)) return false;
    const slack = precision ** 0.3 * size + rounding;
    return this.freeColumns().every((it) => Math.abs(dot(it, residuals)) <= slack * norm(it));
  }
}
