// Assembles the WebAssembly that is kept as text in src.
import { readFileSync, writeFileSync } from 'node:fs';
import loadWabt from 'wabt';

const PATH = 'src/semantic/vectors/agreement';

const { parseWat } = await loadWabt();
const module = parseWat(`${PATH}.wat`, readFileSync(`${PATH}.wat`, 'utf8'));
module.validate();
writeFileSync(`dist/${PATH}.wasm`, module.toBinary({}).buffer);
