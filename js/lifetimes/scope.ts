/** A place in a scope's ring of what is resident. */
export interface Link {
  before: Link;
  after: Link;
}

/** What one `tidy` or function call owns; at depth 0, everything else. */
export class Scope implements Link {
  before: Link = this;
  after: Link = this;
  readonly depth: number;
  /** A scope does not list its parked resources, which would keep them alive: they point at it. */
  parkedCount = 0;
  parkedBytes = 0;
  hadParked = false;
  ended = false;

  constructor(depth: number) {
    this.depth = depth;
  }

  add(link: Link): void {
    link.before = this.before;
    link.after = this;
    this.before.after = link;
    this.before = link;
  }

  *[Symbol.iterator](): Iterator<Link> {
    for (let link = this.after; link !== this; link = link.after) yield link;
  }
}

export function unlink(link: Link): void {
  link.before.after = link.after;
  link.after.before = link.before;
  link.before = link.after = link;
}
