import { createContext } from 'tensorlet/core';
import { onnx, tensorflow, tflite } from 'tensorlet/modules';

/** `loadGraph` fetches whichever other modules a model's ops are in. */
export const createModelContext = () => createContext({ use: [tensorflow, tflite, onnx] });

export type Context = Awaited<ReturnType<typeof createModelContext>>;
