import { addFormat } from '../../models/js/formats.js';

export function install(): void {
  addFormat('tflite', (rt, files) => rt.exports.readTflite(files));
}
