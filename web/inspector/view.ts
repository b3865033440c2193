import type { Context, Fact, Graph, GraphNode } from 'tensorlet';
import { barCell, byId, element, formatShape, formatTime, on, onFiles } from '../dom.js';
import { sampleModel } from './sample.js';

type Dim = number | string | null;

const MOST_ROWS = 400;
/** What a run takes for a dimension that is not a number: a batch of one, and else this. */
const TRIAL_LENGTH = 256;

const parseShape = (text: string): Dim[] =>
  text
    .replace(/^\s*\[|\]\s*$/g, '')
    .split(',')
    .map((dim) => dim.trim())
    .filter(Boolean)
    .map((dim) => (dim === '?' ? null : /^-?\d+$/.test(dim) ? Number(dim) : dim));

const describe = (fact?: Fact): string =>
  fact ? `${fact.dtype ?? '?'} ${formatShape(fact.shape)}` : '';

class Inspector {
  private readonly tl: Context;
  private readonly nodes: GraphNode[];
  private readonly boxes: HTMLInputElement[];
  private facts: Record<string, Fact> = {};
  private times = new Map<string, number>();
  readonly graph: Graph;

  constructor(tl: Context, graph: Graph, title: string) {
    this.tl = tl;
    this.graph = graph;
    this.nodes = graph.nodes.filter(({ op }) => op !== 'Const');
    const { inputs } = graph;
    this.boxes = inputs.map(({ shape }) =>
      Object.assign(element('input', ''), {
        value: shape ? formatShape(shape) : '',
        placeholder: '[1, T, 40]',
      }),
    );
    const labels = inputs.map(({ name, dtype }, i) =>
      element('label', '', `${name} (${dtype})`, this.boxes[i]),
    );
    byId('model-inputs').replaceChildren(...labels);
    byId('model-title').textContent = title;
  }

  infer(): void {
    const known = this.graph.inputs.map(({ name }, i) => {
      const { value } = this.boxes[i];
      return [name, value.trim() ? { shape: parseShape(value) } : {}];
    });
    this.facts = this.graph.infer(Object.fromEntries(known));
    this.times.clear();
    const unsupported = new Set(this.nodes.filter(({ problem }) => problem).map(({ op }) => op));
    const note = unsupported.size ? `Cannot run: ${[...unsupported].join(', ')}.` : '';
    byId('model-status').textContent =
      `${this.nodes.length} nodes, constants aside. A dimension may be a number, a name or ?. ${note}`;
    this.render();
  }

  run(): void {
    this.infer();
    const { tl, graph } = this;
    const shapes = this.boxes.map(({ value }) =>
      parseShape(value).map((dim, axis) =>
        typeof dim === 'number' ? dim : axis || dim ? TRIAL_LENGTH : 1,
      ),
    );
    const profile = tl.tidy(() => {
      const zeros = graph.inputs.map(({ name, dtype }, i) => [
        name,
        tl.zeros(shapes[i], dtype as never),
      ]);
      const feeds = Object.fromEntries(zeros);
      // The first run makes the plan.
      graph.run(feeds);
      return graph.profile(feeds);
    });
    this.times = new Map(profile.map(({ name, ms }) => [name, ms]));
    const total = profile.reduce((sum, { ms }) => sum + ms, 0);
    byId('model-status').textContent =
      `Ran on zeros of ${shapes.map(formatShape).join(', ') || 'no inputs'} in ${formatTime(total)}. Fused nodes are timed as their last.`;
    this.render();
  }

  render(): void {
    const filter = byId<HTMLInputElement>('model-filter').value.toLowerCase();
    const shown = this.nodes.filter(({ name, op }) =>
      `${name} ${op}`.toLowerCase().includes(filter),
    );
    const longest = [...this.times.values()].reduce((a, b) => Math.max(a, b), Number.MIN_VALUE);
    const rows = shown.slice(0, MOST_ROWS).map(({ name, op, problem }) => {
      const ms = this.times.get(name) ?? 0;
      return element(
        'tr',
        '',
        element('td', 'code', name),
        element('td', problem ? 'problem' : '', problem ? `${op}: ${problem}` : op),
        element('td', 'code', describe(this.facts[`${name}:0`])),
        element('td', 'number', ms ? formatTime(ms) : ''),
        barCell(ms / longest),
      );
    });
    const rest = shown.length - rows.length;
    if (rest) rows.push(element('tr', '', element('td', 'muted', `${rest} more: use the filter`)));
    byId('model-nodes').replaceChildren(...rows);
  }
}

export async function startInspector(tl: Context): Promise<void> {
  const progress = byId<HTMLProgressElement>('model-progress');
  let inspector: Inspector | undefined;

  async function open(source: File[] | Uint8Array, title: string): Promise<void> {
    progress.value = 0;
    const onProgress = (fraction: number): void => {
      progress.value = fraction;
    };
    const graph = await tl.loadGraph(source, { onProgress });
    inspector?.graph.dispose();
    inspector = new Inspector(tl, graph, title);
    inspector.render();
    inspector.infer();
  }

  on('model-form', 'submit', () => inspector?.infer());
  on('model-run', 'click', () => inspector?.run());
  on('model-filter', 'input', () => inspector?.render());
  onFiles('model-file', (files) => open(files, files.map(({ name }) => name).join(', ')));
  await open(sampleModel(tl), 'Sample: a small audio network with random weights');
}
