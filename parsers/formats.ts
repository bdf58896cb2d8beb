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
  load: async () => (await import('./mail/eml.js')).parseWebArchive,
};

export const ZIP: Format = {
  name: 'zip',
  mimeTypes: ['application/zip', 'application/x-zip-compressed', 'application/x-zip'],
  extensions: ['zip'],
  isolated: true,
  load: async () => (await import('./archives/zip.js')).parseZip,
};

export const GZIP: Format = {
  name: 'gzip',
  mimeTypes: ['application/gzip', 'application/x-gzip'],
  extensions: ['gz'],
  isolated: true,
  load: async () => (await import('./archives/zip.js')).parseGzip,
};

const loadTable = async () => (await import('./text/csv.js')).parseCsv;

export const BUILT_IN_FORMATS: readonly Format[] = [
  HTML,
  PLAIN_TEXT,
  XML,
  FB2,
  MHT,
  ZIP,
  GZIP,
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
    name: 'eml',
    mimeTypes: ['message/rfc822'],
    extensions: ['eml'],
    isolated: true,
    load: async () => (await import('./mail/eml.js')).parseMail,
  },
  ...OFFICE_FORMATS,
];
