// The speed part, and what all the parts share.
import assert from 'node:assert/strict';
import { expectText, failing, press, testPart } from './demo.js';

testPart('speed', {
  async 'measures each kernel'(page) {
    await expectText(page, '#speed-status', /^Done/);
    assert.equal((await page.$$('#speed-rows tr')).length, 7);
    await expectText(page, '#speed-fetched summary', /codegen/);
  },

  async 'a part whose download fails starts at the next try'(page) {
    for (const [part, pattern] of Object.entries({
      live: /series.*\.wasm/,
      inspector: /inspector\.js/,
    })) {
      failing.add(pattern);
      await press(page, `nav a[href="#${part}"]`);
      await expectText(page, '#error', /could not start/);
      failing.clear();
      await press(page, '#remedies button');
      await page.waitForSelector(`#${part}-part[data-ready]`);
    }
  },

  async 'every part fits a phone'(page) {
    await page.setViewport({ width: 390, height: 844 });
    for (const part of ['playground', 'inspector', 'live', 'speed']) {
      await press(page, `nav a[href="#${part}"]`);
      await page.waitForSelector(`#${part}-part[data-ready]:not([hidden])`);
      await page.waitForFunction(() => document.documentElement.scrollWidth <= innerWidth);
    }
  },
});
