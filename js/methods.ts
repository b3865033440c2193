// Every function whose first argument is a tensor is also a method: x.sub(m).div(s).
import { Tensor } from './core/tensor.js';
import * as functions from './functions/index.js';

const NOT_METHODS = [
  'addN',
  'broadcastArgs',
  'buffer',
  'compile',
  'complex',
  'concat',
  'einsum',
  'eye',
  'fill',
  'fromImageData',
  'linspace',
  'loadGraph',
  'meshgrid',
  'ones',
  'op',
  'randomNormal',
  'randomStandardNormal',
  'randomUniform',
  'randomUniformInt',
  'range',
  'scalar',
  'scan',
  'stack',
  'tensor',
  'trace',
  'where',
  'zeros',
] as const;

type AnyFunction = (...args: unknown[]) => unknown;

export function installMethods(): void {
  const prototype = Tensor.prototype as unknown as Record<string, AnyFunction>;
  for (const [name, member] of Object.entries(functions as Record<string, unknown>)) {
    if (typeof member !== 'function' || name in prototype) continue;
    if ((NOT_METHODS as readonly string[]).includes(name)) continue;
    prototype[name] = function (this: Tensor, ...args) {
      return this.rt.enter(member as AnyFunction, this, ...args);
    };
  }
}
