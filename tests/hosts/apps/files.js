// Both entries, with no bundler.
import { exercise } from './exercise.js';

/** Runs `entry` from the package's files at `dist`. */
export async function exerciseFiles({ dist, entry }) {
  const load = (name) => import(`${dist}${name}.js`);
  if (entry !== 'core') return exercise((await load('index')).createContext);
  return exercise((await load('core')).createContext, { use: [(await load('modules')).products] });
}
