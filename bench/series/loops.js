// The loops that a careful author of a dashboard would write. Each of the first kind makes the
// state of one column, and gives a function that takes it through the rows [begin, end) of a chunk.
// They keep running sums, which is quicker than what Tensorlet does, and less accurate.
export const WINDOW = 256;
export const DURATION = 128_000;
export const ALPHA = 0.1;
export const MINUTE = 60_000;

/** So that a column's turn leaves the rows in the cache for the next. */
const TILE_ROWS = 64;

/** Gives a function from a chunk of rows to its results. */
export function byColumn(start, columns) {
  const walks = Array.from({ length: columns }, start);
  return (chunk) => {
    const out = new Float64Array(chunk.x.length);
    const rows = chunk.t.length;
    const tile = columns > 1 ? TILE_ROWS : rows;
    for (let begin = 0; begin < rows; begin += tile) {
      const end = Math.min(begin + tile, rows);
      for (let c = 0; c < columns; c++)
        walks[c](chunk, out, begin, end, begin * columns + c, columns);
    }
    return out;
  };
}

export function rollingMean() {
  const ring = new Float64Array(WINDOW);
  const state = { sum: 0, seen: 0 };
  return ({ x }, out, begin, end, first, step) => {
    let { sum, seen } = state;
    for (let row = begin, i = first; row < end; row++, i += step) {
      const place = seen++ % WINDOW;
      sum += x[i] - ring[place];
      ring[place] = x[i];
      out[i] = seen < WINDOW ? Number.NaN : sum / WINDOW;
    }
    state.sum = sum;
    state.seen = seen;
  };
}

export function rollingStd() {
  const ring = new Float64Array(WINDOW);
  const state = { sum: 0, squares: 0, seen: 0 };
  return ({ x }, out, begin, end, first, step) => {
    let { sum, squares, seen } = state;
    for (let row = begin, i = first; row < end; row++, i += step) {
      const place = seen++ % WINDOW;
      const old = ring[place];
      ring[place] = x[i];
      sum += x[i] - old;
      squares += x[i] * x[i] - old * old;
      out[i] = seen < WINDOW ? Number.NaN : Math.sqrt(squares * WINDOW - sum * sum) / WINDOW;
    }
    state.sum = sum;
    state.squares = squares;
    state.seen = seen;
  };
}

export function rollingCorr() {
  const ring = new Float64Array(2 * WINDOW);
  const state = { sx: 0, sy: 0, xx: 0, yy: 0, xy: 0, seen: 0 };
  return ({ x, y }, out, begin, end, first, step) => {
    let { sx, sy, xx, yy, xy, seen } = state;
    for (let row = begin, i = first; row < end; row++, i += step) {
      const place = 2 * (seen++ % WINDOW);
      const oldX = ring[place];
      const oldY = ring[place + 1];
      ring[place] = x[i];
      ring[place + 1] = y[i];
      sx += x[i] - oldX;
      sy += y[i] - oldY;
      xx += x[i] * x[i] - oldX * oldX;
      yy += y[i] * y[i] - oldY * oldY;
      xy += x[i] * y[i] - oldX * oldY;
      const scale = Math.sqrt((WINDOW * xx - sx * sx) * (WINDOW * yy - sy * sy));
      out[i] = seen < WINDOW ? Number.NaN : (WINDOW * xy - sx * sy) / scale;
    }
    state.sx = sx;
    state.sy = sy;
    state.xx = xx;
    state.yy = yy;
    state.xy = xy;
    state.seen = seen;
  };
}

/** A queue of falling values. */
export function rollingMax() {
  const mask = 2 * WINDOW - 1;
  const [values, rows] = [new Float64Array(mask + 1), new Int32Array(mask + 1)];
  const state = { head: 0, tail: 0, seen: 0 };
  return ({ x }, out, begin, end, first, step) => {
    let { head, tail, seen } = state;
    for (let row = begin, i = first; row < end; row++, i += step) {
      while (tail > head && values[(tail - 1) & mask] <= x[i]) tail--;
      values[tail & mask] = x[i];
      rows[tail++ & mask] = ++seen;
      if (rows[head & mask] <= seen - WINDOW) head++;
      out[i] = seen < WINDOW ? Number.NaN : values[head & mask];
    }
    state.head = head;
    state.tail = tail;
    state.seen = seen;
  };
}

function placeIn(sorted, count, value) {
  let low = 0;
  for (let size = count + 1, half; size > 1; size -= half) {
    half = size >> 1;
    low += half & -(sorted[low + half - 1] < value);
  }
  return low;
}

/** The window is kept sorted, by binary search and one move. */
export function rollingMedian() {
  const [ring, sorted] = [new Float64Array(WINDOW), new Float64Array(WINDOW)];
  let seen = 0;
  return ({ x }, out, begin, end, first, step) => {
    for (let row = begin, i = first; row < end; row++, i += step) {
      const count = Math.min(seen, WINDOW);
      const from = count < WINDOW ? count : placeIn(sorted, count, ring[seen % WINDOW]);
      let to = placeIn(sorted, count, x[i]);
      if (to > from) sorted.copyWithin(from, from + 1, to--);
      else sorted.copyWithin(to + 1, to, from);
      sorted[to] = x[i];
      ring[seen++ % WINDOW] = x[i];
      out[i] = seen < WINDOW ? Number.NaN : (sorted[WINDOW / 2 - 1] + sorted[WINDOW / 2]) / 2;
    }
  };
}

/** It knows how many rows a window can hold. */
export function meanOverTime() {
  const mask = 2 * WINDOW - 1;
  const [values, times] = [new Float64Array(mask + 1), new Float64Array(mask + 1)];
  const state = { sum: 0, head: 0, tail: 0 };
  return ({ x, t }, out, begin, end, first, step) => {
    let { sum, head, tail } = state;
    for (let row = begin, i = first; row < end; row++, i += step) {
      values[tail & mask] = x[i];
      times[tail++ & mask] = t[row];
      sum += x[i];
      while (times[head & mask] <= t[row] - DURATION) sum -= values[head++ & mask];
      out[i] = sum / (tail - head);
    }
    state.sum = sum;
    state.head = head;
    state.tail = tail;
  };
}

export function ewm() {
  const state = { mean: Number.NaN };
  return ({ x }, out, begin, end, first, step) => {
    let mean = Number.isNaN(state.mean) ? x[first] : state.mean;
    for (let row = begin, i = first; row < end; row++, i += step) {
      mean = ALPHA * x[i] + (1 - ALPHA) * mean;
      out[i] = mean;
    }
    state.mean = mean;
  };
}

export function ewmStd() {
  const state = { mean: Number.NaN, variance: 0 };
  return ({ x }, out, begin, end, first, step) => {
    let mean = Number.isNaN(state.mean) ? x[first] : state.mean;
    let { variance } = state;
    for (let row = begin, i = first; row < end; row++, i += step) {
      const deviation = x[i] - mean;
      mean += ALPHA * deviation;
      variance = (1 - ALPHA) * (variance + ALPHA * deviation * deviation);
      out[i] = Math.sqrt(variance);
    }
    state.mean = mean;
    state.variance = variance;
  };
}

// ---- On whole arrays ----

export function resampleMean(x, times, columns) {
  const first = Math.floor(times[0] / MINUTE);
  const counts = new Int32Array(Math.floor(times.at(-1) / MINUTE) - first + 1);
  const sums = new Float64Array(counts.length * columns);
  for (let row = 0, i = 0; row < times.length; row++) {
    const bucket = Math.floor(times[row] / MINUTE) - first;
    for (let c = 0; c < columns; c++) sums[bucket * columns + c] += x[i++];
    counts[bucket]++;
  }
  return sums.map((sum, i) => sum / counts[Math.floor(i / columns)]);
}

/** It knows that the keys are the whole numbers below `count`. */
export function meanByIndex(x, keys, count, columns) {
  const counts = new Int32Array(count);
  const sums = new Float64Array(count * columns);
  for (let row = 0; row < keys.length; row++) counts[keys[row]]++;
  if (columns === 1) for (let row = 0; row < keys.length; row++) sums[keys[row]] += x[row];
  for (let row = 0, i = 0; columns > 1 && row < keys.length; row++) {
    for (let at = keys[row] * columns, end = at + columns; at < end; at++) sums[at] += x[i++];
  }
  return sums.map((sum, i) => sum / counts[Math.floor(i / columns)]);
}

export function meanByKey(x, keys) {
  const groups = new Map();
  for (let row = 0; row < keys.length; row++) {
    let group = groups.get(keys[row]);
    if (!group) {
      group = { sum: 0, count: 0 };
      groups.set(keys[row], group);
    }
    group.sum += x[row];
    group.count++;
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, { sum, count }]) => sum / count);
}

export function lttb(x, y, count) {
  const kept = new Int32Array(count);
  const every = (x.length - 2) / (count - 2);
  for (let i = 1, a = 0; i < count - 1; i++) {
    const begin = Math.floor((i - 1) * every) + 1;
    const end = Math.floor(i * every) + 1;
    const after = Math.min(Math.floor((i + 1) * every) + 1, x.length);
    let sumX = 0;
    let sumY = 0;
    let largest = -1;
    for (let j = end; j < after; j++) {
      sumX += x[j];
      sumY += y[j];
    }
    const ax = x[a];
    const ay = y[a];
    const dx = sumX / (after - end) - ax;
    const dy = sumY / (after - end) - ay;
    for (let j = begin; j < end; j++) {
      const area = Math.abs(dx * (y[j] - ay) - dy * (x[j] - ax));
      if (area <= largest) continue;
      largest = area;
      a = j;
    }
    kept[i] = a;
  }
  kept[count - 1] = x.length - 1;
  return kept;
}

export function nanCorrcoef(x, count) {
  const [out, length] = [new Float64Array(count * count), x.length / count];
  for (let i = 0; i < count; i++) {
    for (let j = i; j < count; j++) {
      let n = 0;
      let sx = 0;
      let sy = 0;
      let xx = 0;
      let yy = 0;
      let xy = 0;
      for (let k = 0; k < length; k++) {
        const a = x[i * length + k];
        const b = x[j * length + k];
        if (Number.isNaN(a + b)) continue;
        n++;
        sx += a;
        sy += b;
        xx += a * a;
        yy += b * b;
        xy += a * b;
      }
      out[i * count + j] = (n * xy - sx * sy) / Math.sqrt((n * xx - sx * sx) * (n * yy - sy * sy));
      out[j * count + i] = out[i * count + j];
    }
  }
  return out;
}
