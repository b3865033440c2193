import { refuseMissing } from '../../../js/base/missing.js';
import { Graph } from './graph.js';

/** Until their modules are installed, these methods say where to find them. */
export function install(): void {
  Graph.prototype.stream ??= () => refuseMissing('stream', 'streams');
  Graph.prototype.save ??= () => refuseMissing('save', 'tensorflow');
}
