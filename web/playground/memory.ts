// Where the playground's tensors lie in linear memory.
import type { Context, Tensor } from 'tensorlet';
import { byId, element } from '../shell/dom.js';
import { formatBytes } from '../shell/format.js';

export const colourOfStep = (index: number): string => `hsl(${(215 + index * 67) % 360} 80% 68%)`;

export function drawMemory(tl: Context, tensors: Tensor[]): void {
  const places = tensors.map((x) =>
    x.dtype === 'string' ? [0, 0] : x.borrow((view) => [view.byteOffset, view.byteLength]),
  );
  const { tensors: handles, bytes, heapBytes } = tl.memory();
  const blocks = places.map(([offset, length], index) => {
    const block = element('span', '', `${index}`);
    block.title = `Step ${index}: ${formatBytes(length)} at address ${offset}`;
    block.hidden = !length;
    Object.assign(block.style, {
      left: `${(100 * offset) / heapBytes}%`,
      width: `${(100 * length) / heapBytes}%`,
      background: colourOfStep(index),
    });
    return block;
  });
  byId('play-map').replaceChildren(...blocks);
  const count = handles === 1 ? '1 handle holds' : `${handles} handles hold`;
  byId('play-memory').textContent =
    `${count} ${formatBytes(bytes)} of ${formatBytes(heapBytes)}. Steps that only reshape share a block.`;
}
