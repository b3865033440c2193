// Serves a folder on loopback. Run directly, it serves the demo: node scripts/serve.mjs FOLDER [PORT]
import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import sirv from 'sirv';

/** What a page needs for shared memory, and so for threads. */
export const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** `intercept(request, response)` may answer a request itself, by returning true. */
export async function serve(folder, { port = 0, headers = {}, intercept } = {}) {
  const files = sirv(folder, { dev: true, gzip: true });
  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    if (!intercept?.(request, response)) files(request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close: () => server.close().closeAllConnections(),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [folder, port = 8080] = process.argv.slice(2);
  const start = (at) => serve(folder, { port: Number(at), headers: ISOLATION });
  const { url } = await start(port).catch((error) => {
    if (error.code !== 'EADDRINUSE') throw error;
    return start(0);
  });
  console.log(`The demo is at ${url} (Ctrl-C stops it)`);
}
