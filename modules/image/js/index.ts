export * as image from './image.js';
export * from './pixels.js';
