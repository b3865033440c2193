import { createContext } from 'tensorlet/core';
import { series, signal, streams } from 'tensorlet/modules';

export const createLiveContext = () => createContext({ use: [series, signal, streams] });

export type Context = Awaited<ReturnType<typeof createLiveContext>>;
