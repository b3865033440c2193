import { parse } from 'node:path';

const headers = [
  { key: 'Cross-Origin-Opener-Policy', value: 'same-origin' },
  { key: 'Cross-Origin-Embedder-Policy', value: 'require-corp' },
];

export default {
  headers: () => [{ source: '/:path*', headers }],
  // A build would otherwise ask the network for newer versions.
  experimental: { agentUpgrade: false },
  // Next and React are links to the checkout, and Turbopack follows none that leaves its root.
  turbopack: { root: parse(process.cwd()).root },
};
