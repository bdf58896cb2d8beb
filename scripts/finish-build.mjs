// What `npm run build` does after the compiler.
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';

// Node takes longer to load a few hundred small modules than a search takes in all. So whatever starts a
// process or a thread is replaced by a bundle, with the libraries that come in the most files.
const ENTRY_POINTS = [
  'src/cli/main',
  'src/search/threads/main',
  'indexers/worker/main',
  'indexers/smb/child',
  'parsers/isolation/child',
];
const BUNDLED = ['zod', 'yaml', 'fastest-levenshtein'];

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const unbundled = Object.keys({ ...dependencies, ...peerDependencies }).filter(
  (name) => !BUNDLED.includes(name),
);

rmSync('dist/chunks', { recursive: true, force: true });
await build({
  input: Object.fromEntries(ENTRY_POINTS.map((name) => [name, `${name}.ts`])),
  platform: 'node',
  external: unbundled.map((name) => new RegExp(`^${name}(/|$)`)),
  resolve: { extensionAlias: { '.js': ['.ts', '.js'] } },
  output: {
    dir: 'dist',
    chunkFileNames: 'chunks/[name]-[hash].js',
    comments: { legal: true, jsdoc: false, annotation: false },
  },
});

const { toJsonSchema } = await import('../dist/config/json-schema.js');
writeFileSync('dist/config/schema.json', `${JSON.stringify(toJsonSchema(), null, 2)}\n`);

chmodSync('dist/src/cli/main.js', 0o755);
