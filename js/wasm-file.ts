/** What a bundler gives for `tensorlet/tensorlet.wasm` as an asset; pass it as the `wasm` option. */
declare const file: string | Uint8Array | WebAssembly.Module;
export default file;
