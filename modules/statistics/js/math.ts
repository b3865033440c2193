// TF.js keeps this function under `tf.math`.
export { confusionMatrix } from './labels.js';
