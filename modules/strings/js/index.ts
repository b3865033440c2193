export * as string from './string.js';
