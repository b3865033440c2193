import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createContext } from 'tensorlet';
import { toNpy } from 'tensorlet/npy';
import { TFLITE_CASES } from '../js/support/tflite.js';
import { onnxCases } from '../onnx/cases.js';
import {
  expectText,
  file,
  MARKUP,
  pathOf,
  press,
  retype,
  testPart,
  textOf,
  upload,
} from './demo.js';

const tl = await createContext();

const firstCells = (page, column) =>
  page.$$eval(`#model-nodes td:nth-child(${column})`, (cells) => cells.map((it) => it.textContent));

testPart('inspector', {
  async 'infers shapes, and times what ran, slowest first'(page) {
    await expectText(page, '#model-nodes', /\[1, \(T-9\)\/2, 12\]/);
    await retype(page, '#model-inputs input', '[1, 1001, 40]');
    await expectText(page, '#model-nodes', /\[1, 496, 12\]/);
    await press(page, '#model-run');
    await expectText(page, '#model-status', /Ran on zeros of \[1, 1001, 40\].*median/);
    assert.equal((await firstCells(page, 2))[0], 'Conv2D + Relu');
    await expectText(page, '#model-nodes', /BatchMatMulV2 \+ Sigmoid/);
    await press(page, '#model-by-op');
    const ops = await firstCells(page, 2);
    assert.deepEqual(
      ops,
      ops.toSorted((a, b) => a.localeCompare(b)),
    );
    await retype(page, '#model-inputs input', '[1, T, 41]');
    await expectText(page, '#error', /41/);
    assert.equal((await firstCells(page, 4)).join(''), '', 'old times stay');
  },

  async 'finds a size that fits, and takes an input from a file'(page) {
    const graph = tl.trace((inputs) => ({ y: inputs[MARKUP].reshape([-1, 7]).sum() }), {
      [MARKUP]: { shape: [1, 'T'] },
    });
    await upload(page, '#model-file', file('odd.pb', graph.save()));
    await expectText(page, '#model-inputs', /<img/);
    await press(page, '#model-run');
    await expectText(page, '#model-status', /Ran on zeros of \[1, 224\]/);
    await upload(page, '#model-inputs [type=file]', file('week.npy', toNpy(tl.range(0, 7))));
    await expectText(page, '#model-status', /constants aside/);
    await press(page, '#model-run');
    await expectText(page, '#model-status', /Ran on week\.npy of \[1, 7\]/);
    await expectText(page, '#model-outputs', /21/);
  },

  async 'opens every format, and names a file that is none'(page) {
    const tfjs = pathOf('tests/graphs/cases/tfjs');
    const parts = readdirSync(tfjs).filter((part) => /model\.json|\.bin$/.test(part));
    const models = [
      parts.map((part) => join(tfjs, part)),
      [
        file(
          'lite.tflite',
          TFLITE_CASES.find(({ runs, signature }) => runs.length && !signature).model,
        ),
      ],
      [file('open.onnx', Object.values(onnxCases()[0].models)[0])],
    ];
    for (const paths of models) {
      await upload(page, '#model-file', ...paths);
      await expectText(page, '#model-title', new RegExp(paths[0].split(/[\\/]/).at(-1)));
      assert.equal(await textOf(page, '#error'), '');
    }
    await upload(
      page,
      '#model-file',
      file('pointer.pb', 'version https://git-lfs.github.com/spec/v1\n'),
    );
    await expectText(page, '#error', /pointer\.pb.*LFS/);
  },

  async "takes a SavedModel's folder"(page, browser) {
    const folder = pathOf('tests/graphs/saved_models/cases/variables/model');
    if (browser === 'Chromium') {
      const session = await page.createCDPSession();
      const data = { items: [], files: [folder], dragOperationsMask: 1 };
      for (const type of ['dragEnter', 'dragOver', 'drop']) {
        await session.send('Input.dispatchDragEvent', { type, x: 200, y: 200, data });
      }
    } else {
      // Firefox's driver can neither drop a folder nor pick one.
      const names = [
        'saved_model.pb',
        ...readdirSync(`${folder}/variables`).map((it) => `variables/${it}`),
      ];
      await upload(page, '#model-file', ...names.map((name) => join(folder, name)));
    }
    await expectText(page, '#model-title', /model/);
    await press(page, '#model-run');
    await expectText(page, '#model-status', /^Ran on/);
  },
});
