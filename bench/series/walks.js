// What is timed both whole and a push at a time: `tl` on tensors, and `loop` from loops.js.
// `needs` names the inputs besides `x`.
import * as loops from './loops.js';

const { WINDOW, DURATION, ALPHA } = loops;

export const WALKS = {
  rollingMean: { tl: ({ x }) => x.rollingMean(WINDOW), loop: loops.rollingMean },
  rollingStd: { tl: ({ x }) => x.rollingStd(WINDOW), loop: loops.rollingStd },
  rollingMax: { tl: ({ x }) => x.rollingMax(WINDOW), loop: loops.rollingMax },
  rollingMedian: { tl: ({ x }) => x.rollingMedian(WINDOW), loop: loops.rollingMedian },
  rollingCorr: {
    tl: ({ x, y }) => x.rollingCorr(y, WINDOW),
    loop: loops.rollingCorr,
    needs: ['y'],
  },
  'rollingMean by time': {
    tl: ({ x, t }) => x.rollingMean(DURATION, { times: t }),
    loop: loops.meanOverTime,
    needs: ['t'],
  },
  ewm: { tl: ({ x }) => x.ewm(ALPHA), loop: loops.ewm },
  ewmStd: { tl: ({ x }) => x.ewmStd(ALPHA), loop: loops.ewmStd },
};

/** Half a second apart on average. */
export function arrivalTimes(count, random) {
  let time = 1.7e12;
  return Float64Array.from({ length: count }, () => {
    time += Math.floor(1000 * random());
    return time;
  });
}
