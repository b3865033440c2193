// The steps taken so far. Opening a file is one too, so that undo brings back what it replaced.
import type { Tensor } from 'tensorlet';
import type { Kind } from './kinds.js';

export interface Step {
  label: string;
  kind: Kind;
  outputs: [name: string, value: Tensor][];
  /** The output that the next step works on. */
  chosen: number;
  /** The names of a table's columns. */
  names?: string[];
  /** A recipe's code. */
  code?: string;
  ms?: number;
}

export const resultOf = ({ outputs, chosen }: Step): Tensor => outputs[chosen][1];

export class History {
  readonly done: Step[] = [];
  readonly undone: Step[] = [];

  get latest(): Step {
    return this.done[this.done.length - 1];
  }

  add(step: Step): void {
    for (const [, x] of this.undone.splice(0).flatMap(({ outputs }) => outputs)) x.dispose();
    this.done.push(step);
  }

  undo(): void {
    this.undone.push(...this.done.splice(-1));
  }

  redo(): void {
    this.done.push(...this.undone.splice(-1));
  }
}
