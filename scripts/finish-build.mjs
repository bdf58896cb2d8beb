// What `npm run build` does after the compiler.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import { lazyBuiltins, packedLanguageModel } from './bundle-plugins.mjs';

// Node takes longer to load a few hundred small modules than a search takes in all. So whatever starts a
// process or a thread is replaced by a bundle, with the libraries that every run loads. Entry points that
// are bundled together share their chunks, which takes less room but makes more of them.
const BUNDLES = {
  cli: ['src/cli/main', 'src/search/threads/main', 'indexers/smb/child'],
  worker: ['indexers/worker/main'],
  parser: ['parsers/isolation/child'],
  watchdog: ['parsers/isolation/watchdog'],
  merge: ['src/engine/embedded/build/merge-worker'],
};
const BUNDLED = [
  'commander',
  'encoding-sniffer',
  'entities',
  'fastest-levenshtein',
  'ignore',
  'lru-cache',
  'porter2',
  'undici',
  'yaml',
  'zod',
];
const PACKAGE_FOLDER = /^.*node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/;

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const unbundled = Object.keys({ ...dependencies, ...peerDependencies }).filter(
  (name) => !BUNDLED.includes(name),
);

/** Gives the ids of the modules in it. */
async function bundle(name, entryPoints) {
  const { output } = await build({
    input: Object.fromEntries(entryPoints.map((path) => [path, `${path}.ts`])),
    platform: 'node',
    external: unbundled.map((library) => new RegExp(`^${library}(/|$)`)),
    resolve: { extensionAlias: { '.js': ['.ts', '.js'] } },
    plugins: [lazyBuiltins, packedLanguageModel],
    checks: { ineffectiveDynamicImport: false },
    output: {
      dir: 'dist',
      chunkFileNames: `chunks/${name}/[name]-[hash].js`,
      comments: { legal: true, jsdoc: false, annotation: false },
    },
  });
  return output.flatMap((chunk) => chunk.moduleIds ?? []);
}

function licencesOf(moduleIds) {
  const folders = new Map();
  for (const id of moduleIds) {
    const [folder, name] = PACKAGE_FOLDER.exec(id) ?? [];
    if (name) folders.set(name, folder);
  }
  return [...folders].sort().map(([name, folder]) => {
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} has no licence file, so it cannot be bundled.`);
    return `=== ${name} ===\n\n${readFileSync(join(folder, file), 'utf8').trim()}\n`;
  });
}

rmSync('dist/chunks', { recursive: true, force: true });
const moduleIds = await Promise.all(Object.entries(BUNDLES).map(([name, paths]) => bundle(name, paths)));
writeFileSync('dist/chunks/LICENSES.txt', licencesOf(moduleIds.flat()).join('\n'));

const { toJsonSchema } = await import('../dist/config/json-schema.js');
writeFileSync('dist/config/schema.json', `${JSON.stringify(toJsonSchema(), null, 2)}\n`);

chmodSync('dist/src/cli/main.js', 0o755);
