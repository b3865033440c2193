// A TF.js model fills its lookup tables in a graph of its own, which here joins the main one.
import type { ModelJson, NodeDef } from './tfjs-schema.js';
import { nodeOf } from './tfjs-schema.js';
import type { Weights } from './weights.js';

const PREFIX = 'tensorlet_initializer';

const isTable = ({ op }: NodeDef): boolean => /^(Mutable)?HashTable/.test(op);

/** The node that makes a handle. Those that pass it on wait for the initializer, which has run. */
function makerOf(reference: string, nodes: Map<string, NodeDef>): string {
  let name = nodeOf(reference);
  for (let left = nodes.size; left && nodes.get(name)?.op === 'Identity'; left--) {
    name = nodeOf(nodes.get(name)?.input?.[0] ?? '');
  }
  return name;
}

/**
 * The model with nodes of its initializer that can join its own, of which the last waits for the rest.
 * The two graphs share a table by the name of its node or, since TF.js 4, through a placeholder whose
 * `resourceId` is that of an output. Undefined if the model has no tables. `weights` gains new names.
 */
export function withInitializer(model: ModelJson, weights: Weights): ModelJson | undefined {
  const { modelTopology: main, modelInitializer: initializer, initializerSignature } = model;
  const signature = model.userDefinedMetadata?.signature ?? model.signature;
  const inputs = Object.entries(signature?.inputs ?? {});
  const shared = new Set(main.node.filter(isTable).map(({ name }) => name));
  if (!initializer || (!shared.size && inputs.every(([, it]) => it.resourceId == null)))
    return undefined;

  const rename = (reference: string): string =>
    shared.has(nodeOf(reference)) ? reference : reference.replace(/^\^?/, `$&${PREFIX}/`);
  const byName = new Map(initializer.node.map((node) => [node.name, node]));
  const outputs = new Map(
    Object.values(initializerSignature?.outputs ?? {}).map((it) => [it.resourceId, it.name]),
  );
  const handles = new Map<string, string>();
  for (const [key, { name = key, resourceId }] of inputs) {
    if (resourceId != null)
      handles.set(nodeOf(name), rename(makerOf(outputs.get(resourceId) ?? '', byName)));
  }
  const own = main.node.map((node) => {
    const handle = handles.get(node.name);
    return handle ? { name: node.name, op: 'Identity', input: [handle] } : node;
  });
  const added = initializer.node
    .filter(({ name }) => !shared.has(name))
    .map((node) => {
      const weight = weights.get(node.name);
      if (weight) weights.set(rename(node.name), weight);
      return { ...node, name: rename(node.name), input: node.input?.map(rename) };
    });
  const last = { name: PREFIX, op: 'NoOp', input: added.map(({ name }) => `^${name}`) };
  const functions = [initializer, main].flatMap(({ library }) => library?.function ?? []);
  const distinct = new Map(functions.map((it) => [it.signature.name, it]));
  const fed = Object.fromEntries(inputs.filter(([, it]) => it.resourceId == null));
  return {
    ...model,
    modelTopology: { node: own, library: { function: [...distinct.values()] } },
    modelInitializer: { node: [...added, last] },
    userDefinedMetadata: { ...model.userDefinedMetadata, signature: { ...signature, inputs: fed } },
  };
}
