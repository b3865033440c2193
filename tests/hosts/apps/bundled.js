import { exerciseEntry } from './entries.js';
import { ask, publish } from './exercise.js';

const inWorker = () =>
  ask(
    new Worker(new URL('./bundled-worker.js', import.meta.url), { type: 'module' }),
    location.href,
  );

publish(location.search.includes('in=worker') ? inWorker() : exerciseEntry(location.href));
