// Adds ONNX to the formats of `loadGraph`.
import { addFormat } from '../../models/js/formats.js';

export function install(): void {
  addFormat('onnx', ({ exports, linker }, files) =>
    linker.has('onnxextras') ? exports.readOnnxInFull(files) : exports.readOnnx(files),
  );
}
