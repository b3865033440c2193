import assert from 'node:assert/strict';
import { zipSync } from 'fflate';
import { createContext } from 'tensorlet';
import { toNpy, toNpz } from 'tensorlet/npy';
import { colourCount, expectText, file, MARKUP, press, testPart, textOf, upload } from './demo.js';

const tl = await createContext();
const CHARTS = ['#live-band canvas', '#live-scores canvas', '#live-spectrogram canvas'];

/** Minutes from 2024-05-01, with a drift, a gap in every 200 rows, and one spike. */
function readings(length, spike) {
  const rows = Array.from({ length }, (_, i) => {
    const time = new Date(Date.UTC(2024, 4, 1, 0, i)).toISOString().slice(0, 16).replace('T', ' ');
    const level = i === spike ? 90 : 20 + Math.sin(i) + i / 1000;
    const values = [101_325 + Math.cos(i / 3), level].map((it) => it.toFixed(2).replace('.', ','));
    return [time, ...(i % 200 === 7 ? ['', '#N/A'] : values)].join(';');
  });
  return `\ufeffPlant 2\r\n\r\nTime;Pressure;${MARKUP}\r\n${rows.join('\r\n')}\r\n`;
}

/** Where a chart's red pixels are, on average, in the window. */
const redMark = (page, selector) =>
  page.$eval(selector, (canvas) => {
    canvas.scrollIntoView({ block: 'center' });
    const { width, height } = canvas;
    const pixels = new Uint32Array(
      canvas.getContext('2d').getImageData(0, 0, width, height).data.buffer,
    );
    const reds = [...pixels.keys()].filter((i) => pixels[i] === 0xff4444ef);
    const mean = (of) => reds.reduce((sum, i) => sum + of(i), 0) / reds.length / devicePixelRatio;
    const { left, top } = canvas.getBoundingClientRect();
    return { x: left + mean((i) => i % width), y: top + mean((i) => i / width) };
  });

testPart('live', {
  async 'streams simulated sensors in level memory, with only its modules'(page) {
    await expectText(page, '#live-compute', /\d/);
    await expectText(page, '#live-code', /rollingMean/);
    const tensors = () => page.$eval('#live-memory', (gauge) => gauge.title);
    const first = await tensors();
    await expectText(page, '#live-count', /^(1[6-9]\d|[2-9]\d\d|\d+,\d{3}),\d{3}$/);
    assert.equal(await tensors(), first);
    for (const canvas of [...CHARTS, '#live-correlation']) {
      assert.ok((await colourCount(page, canvas)) > 20, `${canvas} is blank`);
    }
    const fetched = await textOf(page, '#live-fetched summary');
    assert.match(fetched, /core.*series/);
    assert.doesNotMatch(fetched, /linalg|networks|tensorflow/);
  },

  async 'finds a spike at its own row and time, and nothing else'(page) {
    await upload(page, '#live-file', file('plant.csv', readings(5000, 2500)));
    await expectText(page, '#live-source', /plant\.csv: 5,000 rows of 2 channels, along Time\.$/);
    await press(page, '#live-next');
    await expectText(
      page,
      '#live-status',
      /^Row 2,500 \(Time 2024-05-02 17:40:00\): <img.* is 90,/,
    );
    await page.select('#live-channel', '0');
    await expectText(page, '#live-status', /^Row 2,500 .*Pressure is 10132/);
    const mark = await redMark(page, '#live-scores canvas');
    await page.mouse.click(mark.x + 5, mark.y);
    await expectText(page, '#live-status', /^Row 2,500 .* is 90,/);
    assert.ok(Math.abs((await redMark(page, '#live-band canvas')).x - mark.x) < 1.5);
    assert.ok((await colourCount(page, '#live-spectrogram canvas')) > 200, 'blank after a gap');
    assert.ok((await colourCount(page, '#live-correlation')) > 1, 'blank after a gap');
    await press(page, '#live-next');
    await expectText(page, '#live-status', /no later anomaly/);
  },

  async 'stops at the end of a file, and reads NumPy files'(page) {
    await upload(page, '#live-file', file('wide.npy', toNpy(tl.randomNormal([3, 1600]))));
    await expectText(page, '#live-status', /end of the file/);
    await expectText(page, '#live-count', /^4,800$/);
    const arrays = { time: tl.range(0, 3).mul(0.5), level: tl.tensor([1, NaN, 2]) };
    await upload(page, '#live-file', file('tiny.npz', toNpz(arrays)));
    await expectText(page, '#live-source', /3 rows of 1 channel, along time/);
    await expectText(page, '#live-channel', /^level$/);
    const days = Buffer.from(toNpy(tl.tensor([19783n, 19784n, 19785n])));
    days.write("<M8[D]', 'fortran_order': False, 'shape': (3,), }", days.indexOf('<i8'));
    const dated = zipSync({ 'when.npy': days, 'level.npy': toNpy(arrays.level) });
    await upload(page, '#live-file', file('dated.npz', dated));
    await expectText(page, '#live-source', /3 rows of 1 channel, along when/);
    assert.equal(await textOf(page, '#error'), '');
  },

  async 'names a wrong file, and asks about an ambiguous one'(page) {
    await upload(page, '#live-file', file('cube.npy', toNpy(tl.zeros([2, 2, 2]))));
    await expectText(page, '#error', /^cube\.npy: it holds float64 \[2, 2, 2\]/);
    await upload(page, '#live-file', file('days.csv', 'day,n\n01/02/2024,1\n02/02/2024,2\n'));
    await expectText(page, '#error', /^days\.csv: which comes first in the date "01\/02\/2024"/);
    await page.keyboard.press('Enter');
    await expectText(page, '#live-source', /days\.csv: 2 rows/);
  },

  async 'says why it is still, where motion is to be reduced'(page) {
    await upload(page, '#live-file', file('short.npy', toNpy(tl.range(0, 9))));
    await expectText(page, '#live-source', /short/);
    await page.evaluate(() => {
      window.matchMedia = () => ({ matches: true });
    });
    await press(page, '#live-simulate');
    await expectText(page, '#live-status', /reduced motion/);
  },
});
