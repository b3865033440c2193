import type { Fact, Graph } from 'tensorlet/modules';
import type { Dim } from '../../js/tools/sizes.js';
import { openFile } from '../data/files.js';
import { on, onDrop, onPick } from '../shell/actions.js';
import { byId, element, setText } from '../shell/dom.js';
import { showFeatures } from '../shell/features.js';
import { formatShape, formatTime, plural } from '../shell/format.js';
import { type Context, createModelContext } from './context.js';
import { Input } from './input.js';
import { sampleModel } from './sample.js';
import { NodeTable } from './table.js';
import { runTrial } from './trial.js';

type Source = Parameters<Context['loadGraph']>[0];

const DATA_FILE = /\.(np[yz]|[ct]sv|png|jpe?g|webp|gif|bmp)$/i;

const describe = (fact?: Fact): string =>
  fact ? `${fact.dtype ?? '?'} ${formatShape(fact.shape)}` : '';

class Inspector {
  private readonly inputs: Input[];

  constructor(
    private readonly tl: Context,
    private readonly graph: Graph,
    private readonly table: NodeTable,
  ) {
    this.inputs = graph.inputs.map((port) => new Input(tl, port, () => this.infer()));
    byId('model-inputs').replaceChildren(...this.inputs.map(({ row }) => row));
  }

  private factsFor(shapes: (Dim[] | undefined)[]): Record<string, Fact> {
    const known = this.inputs.map(({ port }, i) => [
      port.name,
      shapes[i] ? { shape: shapes[i] } : {},
    ]);
    return this.graph.infer(Object.fromEntries(known));
  }

  /** Lists the nodes, with no times and no outputs, even if the shapes are then refused. */
  infer(): void {
    const nodes = this.graph.nodes.filter(({ op }) => op !== 'Const');
    const unsupported = new Set(nodes.filter(({ problem }) => problem).map(({ op }) => op));
    const note = unsupported.size ? `Cannot run: ${[...unsupported].join(', ')}.` : '';
    const count = plural(nodes.length, 'node');
    setText(
      'model-status',
      `${count}, constants aside. A dimension may be a number, a name or ?. ${note}`,
    );
    byId('model-outputs').replaceChildren();
    let facts: Record<string, Fact> = {};
    try {
      facts = this.factsFor(this.inputs.map(({ shape }) => shape));
    } finally {
      this.table.show(
        nodes.map(({ name, op, sourceOp = op, problem }) => ({
          name,
          op: sourceOp,
          problem,
          fact: describe(facts[`${name}:0`]),
        })),
      );
    }
  }

  run(): void {
    this.infer();
    const { inputs, shapes, outputs, runs, ms, steps } = runTrial(this.tl, this.graph, this.inputs);
    const facts = this.factsFor(shapes);
    const rows = steps.map(({ name, names, op, ms }) => ({
      name: names.join(' + '),
      op,
      ms,
      fact: describe(facts[`${name}:0`]),
    }));
    this.table.show(rows, 'ms');
    setText(
      'model-status',
      `Ran on ${inputs.join(', ') || 'no inputs'} in ${formatTime(ms)}, the median of ${runs} runs. Nodes that ran as one are joined by +.`,
    );
    byId('model-outputs').replaceChildren(
      ...outputs.map(([name, text]) =>
        element(
          'details',
          '',
          element('summary', '', `Output ${name}`),
          element('pre', 'values', text),
        ),
      ),
    );
  }

  /** An archive's arrays go to the inputs of their names, and any other file to the only input. */
  feed(file: File): Promise<void> {
    return openFile(this.tl, file, (contents) => {
      const names = 'arrays' in contents ? Object.keys(contents.arrays) : [];
      const takers = this.inputs.filter(
        ({ port }) => this.inputs.length < 2 || names.includes(port.name),
      );
      if (!takers.length)
        throw new Error('choose it with "From a file", beside the input that it is for');
      for (const input of takers) input.take(file.name, contents);
      this.infer();
    });
  }

  dispose(): void {
    for (const input of this.inputs) input.dispose();
    this.graph.dispose();
  }
}

function titleOf(files: File[]): string {
  const names = [...new Set(files.map((it) => it.webkitRelativePath.split('/')[0] || it.name))];
  return names.length > 4 ? `${names.slice(0, 4).join(', ')}, …` : names.join(', ');
}

export async function start(): Promise<void> {
  const tl = await createModelContext();
  showFeatures(tl);
  const progress = byId<HTMLProgressElement>('model-progress');
  const signatureBox = byId<HTMLInputElement>('model-signature');
  let opened = {
    source: sampleModel(tl) as Source,
    title: 'Sample: an audio network with random weights',
  };
  const sample = await tl.loadGraph(opened.source);
  const table = new NodeTable();
  let inspector = new Inspector(tl, sample, table);
  let loading: AbortController | undefined;

  async function open(source: Source, title: string, signature?: string): Promise<void> {
    loading?.abort();
    loading = new AbortController();
    const { signal } = loading;
    opened = { source, title };
    signatureBox.value = signature ?? '';
    progress.value = 0;
    const onProgress = (value: number): void => void Object.assign(progress, { value });
    const graph = await tl.loadGraph(source, { onProgress, signal, signature }).catch((error) => {
      if (!signal.aborted) throw error;
    });
    if (!graph) return;
    inspector.dispose();
    inspector = new Inspector(tl, graph, table);
    setText('model-title', title);
    inspector.infer();
  }

  on('model-form', 'submit', () => inspector.infer());
  on('model-run', 'click', () => inspector.run());
  on('model-signature', 'change', () =>
    open(opened.source, opened.title, signatureBox.value || undefined),
  );
  for (const id of ['model-file', 'model-folder'])
    onPick(byId(id), (files) => open(files, titleOf(files)));
  onDrop('inspector', ({ files, items }) => {
    if (files.length === 1 && DATA_FILE.test(files[0].name)) return inspector.feed(files[0]);
    // Only as an entry does a folder show what it holds.
    const entries = [...items].flatMap((it) => it.webkitGetAsEntry() ?? it.getAsFile() ?? []);
    return open(entries, titleOf([...files]));
  });
  setText('model-title', opened.title);
  progress.value = 1;
  inspector.infer();
}
