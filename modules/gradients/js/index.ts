export { curveFit } from './curve-fit.js';
export { customGrad } from './custom.js';
export { grad, grads, stopGradient, valueAndGrad, valueAndGrads } from './gradients.js';
export * as losses from './losses.js';
export { minimize } from './minimize.js';
