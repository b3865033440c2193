import { reportOf } from './exercise.js';
import { exerciseFiles } from './files.js';

self.onmessage = async ({ data }) => postMessage(await reportOf(exerciseFiles(data)));
