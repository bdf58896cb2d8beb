import { OFFICE_FORMATS } from './office/formats.js';
import type { Format } from './parser.js';

export const HTML: Format = {
  name: 'html',
  mimeTypes: ['text/html', 'application/xhtml+xml'],
  extensions: ['html', 'htm', 'shtml', 'shtm', 'xhtml', 'xht'],
  isolated: false,
  load: async () => (await import('./html/page.js')).parsePage,
};

export const PLAIN_TEXT: Format = {
  name: 'text',
  mimeTypes: ['text/plain', 'text/x-rst', 'text/prs.fallenstein.rst', 'text/asciidoc'],
  extensions: ['txt', 'text', 'log', 'rst', 'adoc'],
  isolated: false,
  load: async () => (await import('./text/plain.js')).parsePlainText,
};

export const XML: Format = {
  name: 'xml',
  mimeTypes: ['application/xml', 'text/xml', 'application/rss+xml', 'application/atom+xml'],
  extensions: ['xml', 'rss', 'atom'],
  isolated: false,
  load: async () => (await import('./text/xml.js')).parseXml,
};

export const FB2: Format = {
  name: 'fb2',
  mimeTypes: ['application/x-fictionbook+xml', 'application/x-fictionbook', 'text/fb2+xml'],
  extensions: ['fb2'],
  isolated: false,
  load: async () => (await import('./text/fb2.js')).parseFb2,
};

export const MHT: Format = {
  name: 'mht',
  mimeTypes: ['multipart/related', 'application/x-mimearchive'],
  extensions: ['mht', 'mhtml'],
  isolated: true,
  holdsFiles: true,
  load: async () => (await import('./mail/eml.js')).parseWebArchive,
};

export const SOURCE_CODE: Format = {
  name: 'code',
  mimeTypes: ['text/x-source-code'],
  extensions: (
    'c h cc cpp cxx hpp cs vb fs java kt kts scala groovy gradle go rs swift m mm pas dpr asm f90 dart ' +
    'js mjs cjs jsx ts tsx vue py rb php pl pm lua r jl tcl ex exs erl hs clj lisp sql bsl os ' +
    'sh bash zsh ksh awk bat cmd ps1 psm1 vbs bas ahk cmake mk proto graphql tf tex css scss less ' +
    'asp aspx cshtml jsp diff patch'
  ).split(' '),
  isolated: false,
  load: async () => (await import('./text/source-code.js')).parseSourceCode,
};

function container(
  name: string,
  mimeTypes: Format['mimeTypes'],
  extensions: readonly string[],
  load: Format['load'],
): Format {
  return { name, mimeTypes, extensions, isolated: true, holdsFiles: true, load };
}

const loadCompressed = () => import('./archives/compressed.js');
const loadSevenZip = () => import('./archives/seven-zip.js');

export const ZIP = container(
  'zip',
  ['application/zip', 'application/x-zip-compressed', 'application/x-zip'],
  ['zip'],
  async () => (await import('./archives/zip.js')).parseZip,
);
export const TAR = container(
  'tar',
  ['application/x-tar', 'application/x-gtar'],
  ['tar'],
  async () => (await import('./archives/tar.js')).parseTar,
);
export const SEVEN_ZIP = container(
  '7z',
  ['application/x-7z-compressed'],
  ['7z'],
  async () => (await loadSevenZip()).parse7z,
);
export const RAR = container(
  'rar',
  ['application/vnd.rar', 'application/x-rar-compressed', 'application/x-rar'],
  ['rar'],
  async () => (await loadSevenZip()).parseRar,
);
export const GZIP = container(
  'gzip',
  ['application/gzip', 'application/x-gzip'],
  ['gz', 'tgz'],
  async () => (await loadCompressed()).parseGzip,
);
export const BZIP2 = container('bzip2', ['application/x-bzip2'], ['bz2', 'tbz', 'tbz2'], async () =>
  (await loadCompressed()).compressedParser('bzip2'),
);
export const XZ = container('xz', ['application/x-xz'], ['xz', 'txz'], async () =>
  (await loadCompressed()).compressedParser('xz'),
);
export const ZSTD = container('zstd', ['application/zstd'], ['zst', 'tzst'], async () =>
  (await loadCompressed()).compressedParser('zstd'),
);

export const EML = container(
  'eml',
  ['message/rfc822', 'message/news', 'message/global'],
  ['eml', 'nws'],
  async () => (await import('./mail/eml.js')).parseMail,
);
export const TNEF = container(
  'tnef',
  ['application/vnd.ms-tnef', 'application/ms-tnef'],
  ['tnef'],
  async () => (await import('./mail/tnef.js')).parseTnef,
);
export const MBOX = container(
  'mbox',
  ['application/mbox'],
  ['mbox'],
  async () => (await import('./mail/mbox.js')).parseMbox,
);
export const PST = container(
  'pst',
  ['application/vnd.ms-outlook-pst'],
  ['pst', 'ost'],
  async () => (await import('./mail/pst.js')).parsePst,
);

const loadTable = async () => (await import('./text/csv.js')).parseCsv;

export const BUILT_IN_FORMATS: readonly Format[] = [
  HTML,
  PLAIN_TEXT,
  XML,
  FB2,
  MHT,
  SOURCE_CODE,
  ...[ZIP, TAR, SEVEN_ZIP, RAR, GZIP, BZIP2, XZ, ZSTD],
  ...[EML, TNEF, MBOX, PST],
  {
    name: 'markdown',
    mimeTypes: ['text/markdown', 'text/x-markdown'],
    extensions: ['md', 'markdown'],
    isolated: true,
    load: async () => (await import('./text/markdown.js')).parseMarkdown,
  },
  {
    name: 'csv',
    mimeTypes: ['text/csv', 'application/csv', 'text/comma-separated-values'],
    extensions: ['csv'],
    isolated: true,
    load: loadTable,
  },
  {
    name: 'tsv',
    mimeTypes: ['text/tab-separated-values'],
    extensions: ['tsv'],
    isolated: true,
    load: loadTable,
  },
  {
    name: 'json',
    mimeTypes: ['application/json', 'text/json', 'application/x-ndjson'],
    extensions: ['json', 'jsonl', 'ndjson'],
    isolated: false,
    load: async () => (await import('./text/json.js')).parseJson,
  },
  {
    name: 'notebook',
    mimeTypes: ['application/x-ipynb+json'],
    extensions: ['ipynb'],
    isolated: true,
    load: async () => (await import('./text/notebook.js')).parseNotebook,
  },
  ...OFFICE_FORMATS,
];

const CONTAINER_TYPES = new Set(
  BUILT_IN_FORMATS.flatMap(({ holdsFiles, mimeTypes }) => (holdsFiles ? mimeTypes : [])),
);

/** Of archives and mail. */
export function isContainerType(mime: string): boolean {
  return CONTAINER_TYPES.has(mime);
}
