// Runs a wasm32-wasip1 program, which sees the folder in WASI_ROOT: node wasi.mjs PROGRAM [ARGUMENT...]

import { readFileSync } from 'node:fs';
import { WASI } from 'node:wasi';

const NOT_SUPPORTED = 58;

const args = process.argv.slice(2);
const root = process.env.WASI_ROOT;
const wasi = new WASI({ version: 'preview1', args, preopens: { [root]: root } });
// Debian's wasi-libc lacks the stubs with which the standard library learns that there are no threads.
const env = new Proxy({}, { get: (_, name) => () => (name.startsWith('pthread_attr') ? 0 : NOT_SUPPORTED) });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), { ...wasi.getImportObject(), env });
process.exitCode = wasi.start(instance);
