// What a graph needs of memory by its own account, whatever a planner makes of it.

const bytesOf = ({ dtype, shape }) =>
  shape?.every(Number.isInteger)
    ? shape.reduce((a, b) => a * b, Number(dtype?.match(/\d+/) ?? 8) / 8)
    : 0;

const nodeOf = (tensor) => tensor.replace(/^\^|:\d+$/g, '');

const savedBytes = (graph) =>
  [graph, ...graph.functions].some(({ nodes }) => nodes.some(({ problem }) => problem))
    ? 0
    : graph.save().length;

/** The nodes that the fetches need, each after its inputs. */
function orderOf(graph, feeds, fetches) {
  const nodes = new Map(graph.nodes.map((node) => [node.name, node]));
  const fed = new Set(Object.keys(feeds).map(nodeOf));
  const order = [];
  const visit = (tensor) => {
    const node = nodes.get(nodeOf(tensor));
    if (!node) return;
    nodes.delete(node.name);
    const inputs = fed.has(node.name) ? [] : node.inputs;
    inputs.forEach(visit);
    order.push({ ...node, inputs });
  };
  // A signature's names are no nodes', so they are taken to need the whole graph.
  const named = fetches.every((fetch) => nodes.has(nodeOf(fetch)));
  (named ? fetches : [...nodes.keys()]).forEach(visit);
  return order;
}

/**
 * Bytes of all constants, and of the largest set of other values that are live at once when the
 * nodes run one by one. Values whose size depends on data, and those in functions, are left out.
 */
export function footprint(graph, feeds, fetches) {
  const given = Object.entries(feeds).map(([name, { dtype, shape }]) => [name, { dtype, shape }]);
  const sizes = new Map();
  for (const [tensor, fact] of Object.entries(graph.infer(Object.fromEntries(given)))) {
    sizes.set(nodeOf(tensor), (sizes.get(nodeOf(tensor)) ?? 0) + bytesOf(fact));
  }
  let weights = 0;
  for (const { name } of graph.nodes.filter(({ op }) => op === 'Const')) {
    weights += sizes.get(name) ?? 0;
    sizes.delete(name);
  }
  // The constants in functions have no facts, but they are nearly all of a saved file.
  if (graph.functions.length) weights = Math.max(weights, savedBytes(graph));
  const order = orderOf(graph, feeds, fetches);
  const lastUse = new Map(order.flatMap((node) => node.inputs.map((it) => [nodeOf(it), node])));
  for (const fetch of fetches) lastUse.delete(nodeOf(fetch));
  let now = 0;
  let live = 0;
  for (const node of order) {
    now += sizes.get(node.name) ?? 0;
    live = Math.max(live, now);
    for (const input of new Set(node.inputs.map(nodeOf))) {
      if (lastUse.get(input) === node) now -= sizes.get(input) ?? 0;
    }
  }
  return { weights, live };
}
