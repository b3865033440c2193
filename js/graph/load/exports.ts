import type { Runtime } from '../../core/runtime.js';

/** The functions of src/api/exports/formats.c. Graphs and texts are addresses. */
interface FormatExports {
  readGraph(size: number): number;
  buildGraph(): number;
  buildFunction(graph: number, name: number): number;
  buildNode(graph: number, name: number, op: number): number;
  buildInput(graph: number, reference: number): number;
  buildAttr(graph: number, name: number): number;
  buildPort(graph: number, kind: number, name: number, tensor: number): number;
  sealGraph(graph: number): number;
  dtypeNumbered(dataType: number): number;
  dequantize(slot: number, levels: number, scale: number, min: number): void;
}

export const formatsOf = (rt: Runtime): FormatExports => rt.exports as unknown as FormatExports;
