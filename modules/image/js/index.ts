export * as image from './image.js';
export { resizeBicubic, resizeBilinear, resizeNearestNeighbor } from './image.js';
export * from './pixels.js';
