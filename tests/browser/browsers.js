// Starts the browsers that scripts/browsers.sh found.
import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import puppeteer from 'puppeteer-core';

const { CHROMIUM, FIREFOX } = process.env;

const CHROMIUM_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

export const browsers = [
  CHROMIUM && {
    name: 'Chromium',
    launch: (flags = []) =>
      puppeteer.launch({ executablePath: CHROMIUM, args: [...CHROMIUM_FLAGS, ...flags] }),
  },
  FIREFOX && {
    name: 'Firefox',
    launch: () =>
      puppeteer.launch({
        browser: 'firefox',
        executablePath: FIREFOX,
        // conda-forge's build finds GTK beside itself.
        env: { ...process.env, LD_LIBRARY_PATH: `${dirname(FIREFOX)}/../lib` },
        extraPrefsFirefox: { 'network.dns.disabled': true },
      }),
  },
].filter(Boolean);

assert.ok(browsers.length, 'no browser: set CHROMIUM or FIREFOX, or run make test-browser');

/** Opens a page. `errors` collects its uncaught exceptions. */
export async function open(browser, url) {
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  await page.goto(url);
  return { page, errors };
}
