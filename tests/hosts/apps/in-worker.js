import { exercise } from './exercise.js';
import { createContext } from './node_modules/tensorlet/dist/index.js';

postMessage(await exercise(createContext, { threads: 2 }));
