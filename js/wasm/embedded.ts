// The binary that runs everywhere, as text. It is a file of its own, which a page that finds the
// .wasm files never loads.

/** In base64, from the bundler. */
declare const BINARY: string;

export const wasBundled: boolean = !/\/embedded\.js$/.test(import.meta.url);

export const bytes = (): Uint8Array => Uint8Array.from(atob(BINARY), (c) => c.charCodeAt(0));
