import { createContext } from 'tensorlet';
import { exercise, publish } from './exercise.js';

publish(exercise(createContext, { threads: 2 }));
