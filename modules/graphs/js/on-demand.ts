// For the readers of models, which cannot know beforehand which ops they will meet.
import { moduleOfOp } from '../../../js/base/missing.js';
import type { Runtime } from '../../../js/lifetimes/runtime.js';
import type { Graph } from './graph.js';

/** The graph that `read` gives, with the modules linked that have its ops. It may call it twice. */
export async function withModules(rt: Runtime, read: () => Graph): Promise<Graph> {
  const graph = rt.enter(read);
  const { linker } = rt;
  if (linker.isComplete) return graph;
  const nodes = [graph, ...graph.functions].flatMap((it) => it.nodes);
  const needed = new Set(Array.from(new Set(nodes.map(({ op }) => op)), moduleOfOp));
  const missing = linker.onDemand.filter(({ name }) => needed.has(name) && !linker.has(name));
  if (!missing.length) return graph;
  graph.dispose();
  await linker.link(missing);
  return rt.enter(read);
}
