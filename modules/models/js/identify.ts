// Tells what a file is from its first bytes, so that a wrong one gets a useful error.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: the patterns are over bytes
import { TensorletError } from '../../../js/base/errors.js';
import { headOf } from './formats.js';

const EXPORT = "load it in Keras, and write a SavedModel with model.export('folder')";
export const LAYERS_MODEL =
  'a Keras or layers model: convert it with tensorflowjs_converter --output_format=tfjs_graph_model';

const HTML = /^(\xef\xbb\xbf)?\s*<[!?a-z]/i;

/** Patterns over the first bytes, a character each. */
const WRONG_FILES: [RegExp, string][] = [
  [/^$/, 'empty'],
  [HTML, 'an HTML page: check the URL, and that the server has the file'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer: fetch the real file with git lfs pull'],
  [/^(\x89PNG|\xff\xd8\xff|GIF8|RIFF.{4}WEBP)/s, 'a picture, not a model'],
  [/^(RIFF|OggS|fLaC|ID3)/, 'a sound or a video, not a model'],
  [/^%PDF/, 'a PDF document, not a model'],
  [/^\x93NUMPY/, "a NumPy array, not a model: read it with fromNpy from 'tensorlet/npy'"],
  [/^\x1f\x8b/, 'compressed with gzip: unpack it'],
  [/^PK\x03\x04.*?(metadata|config)\.json/s, `a Keras model: ${EXPORT}`],
  [/^PK\x03\x04/, 'a zip archive: unpack it'],
  [/^\x89HDF/, `an HDF5 Keras model: ${EXPORT}`],
  [/^.{4}ORTM/s, 'an ONNX Runtime model (.ort): load the .onnx file that it was made from'],
  [/^(\xff\xfe|\xfe\xff)/, 'UTF-16 text: save it as UTF-8'],
  [
    /^(\xef\xbb\xbf)?(\s|#.*\n)*(node|library|versions|saved_model_\w+)\s*[:{<]/,
    'a text GraphDef (.pbtxt): write it as binary, with as_text=False',
  ],
  [
    /^[^\0-\x08\x0e-\x1f]{4,}$/,
    'text, but no model: it is neither JSON nor binary. A CSV table is data',
  ],
];

/** A GraphDef may start with a newline and a brace too, but control characters soon follow. */
export const isJson = (bytes: Uint8Array): boolean =>
  /^(\xef\xbb\xbf)?\s*[{[][^\0-\x08\x0e-\x1f]*$/.test(headOf(bytes));

export const isHtml = (bytes: Uint8Array): boolean => HTML.test(headOf(bytes));

/** A server may answer every address with its home page, and Git may leave a pointer for a file. */
export const isStandIn = (bytes: Uint8Array): boolean =>
  /^\s*<(!doctype )?html|^version https:\/\/git-lfs/i.test(headOf(bytes));

export function refuse(name: string, what: string): never {
  throw new TensorletError('INVALID_ARGUMENT', `${name} is ${what}`);
}

/** What a file that could not be read is instead, with what to do; undefined if we cannot tell. */
export const identify = (bytes: Uint8Array): string | undefined =>
  WRONG_FILES.find(([pattern]) => pattern.test(headOf(bytes)))?.[1];
