// Two changes that the bundler makes so that a process or a thread starts sooner.
import { pathToFileURL } from 'node:url';

const BUILTIN_IMPORT = /^import (\{[^}]*\}) from ("node:[\w/]+");$/gm;

/** Importing one of Node's modules also loads all that it exports lazily, such as WebCrypto. This does not. */
export const lazyBuiltins = {
  name: 'lazy-builtins',
  renderChunk: (code) =>
    code.replace(
      BUILTIN_IMPORT,
      (_, names, id) => `const ${names.replaceAll(' as ', ': ')} = process.getBuiltinModule(${id});`,
    ),
};

/**
 * The language detector's model is a megabyte of object literals, which takes each thread longer to compile than
 * a small site takes to parse. It becomes one text, with a line for each n-gram, which is parsed when it is met.
 */
export const packedLanguageModel = {
  name: 'packed-language-model',
  load: {
    filter: { id: /eld[\\/]src[\\/]ngrams[\\/]extrasmall\.js$/ },
    async handler(id) {
      const { ngrams, ...rest } = (await import(pathToFileURL(id).href)).ngramsData;
      const lines = Object.entries(ngrams).map(([ngram, scores]) => `${ngram}\t${JSON.stringify(scores)}`);
      const table = `(${tableOf})(${JSON.stringify(lines.sort().join('\n'))})`;
      return `export const ngramsData = { ...${JSON.stringify(rest)}, ngrams: ${table} };`;
    },
  },
};

/** An object of the sorted lines' keys and values. Its source goes into the bundle, so it uses nothing around it. */
function tableOf(text) {
  const lines = text.split('\n');
  function find(key) {
    const beginning = `${key}\t`;
    let low = 0;
    for (let high = lines.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (lines[middle] < beginning) low = middle + 1;
      else high = middle;
    }
    return lines[low]?.startsWith(beginning) ? JSON.parse(lines[low].slice(beginning.length)) : null;
  }
  const MAX_REMEMBERED = 100_000;
  const remembered = new Map();
  function get(_target, key) {
    let value = remembered.get(key);
    if (value === undefined) {
      if (remembered.size >= MAX_REMEMBERED) remembered.clear();
      value = find(key);
      remembered.set(key, value);
    }
    return value ?? undefined;
  }
  return new Proxy({}, { get });
}
