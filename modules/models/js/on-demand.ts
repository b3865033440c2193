// A reader cannot know beforehand which ops it will meet.
import { MODULE_OPS } from '../../../js/generated/op-modules.js';
import type { Runtime } from '../../../js/lifetimes/runtime.js';
import type { Graph } from '../../graphs/js/graph.js';

/** The module that has an op; undefined if it is the core's, or there is no such op. */
const moduleOfOp = (op: string): string | undefined =>
  Object.keys(MODULE_OPS).find((module) => MODULE_OPS[module].split(' ').includes(op));

/** The graph that `read` gives, once the modules are linked that have its ops. */
export async function withModules(rt: Runtime, read: () => Graph): Promise<Graph> {
  const { linker } = rt;
  for (;;) {
    const graph = rt.enter(read);
    if (linker.isComplete) return graph;
    const nodes = [graph, ...graph.functions].flatMap((it) => it.nodes);
    const needed = new Set(Array.from(new Set(nodes.map(({ op }) => op)), moduleOfOp));
    const missing = linker.onDemand.filter(({ name }) => needed.has(name) && !linker.has(name));
    if (!missing.length) return graph;
    graph.dispose();
    await linker.link(missing);
  }
}
