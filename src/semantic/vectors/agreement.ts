/** Loads `agreement.wat`, which the build has assembled. */
import { readFileSync } from 'node:fs';
import { packageFile } from '../../core/package.js';

export const PAGE_BYTES = 65_536;

export interface AgreementCounter {
  /** It begins with one page. Growing it replaces its buffer. */
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): void };
  count(probe: number, probeEnd: number, block: number, rowSize: number, digits: number): void;
}

/** TypeScript has these types only among those of a browser. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { readonly exports: AgreementCounter };
};

export function createAgreementCounter(): AgreementCounter {
  const bytes = readFileSync(packageFile('dist/src/semantic/vectors/agreement.wasm'));
  return new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
}
