import { isRecordUrl } from '../../core/url.js';
import type { Messages } from './messages/en.js';

/** The names of the icons in `assets/public/icons.svg`. */
type Icon = keyof Messages['kinds'] | 'pdf' | 'document' | 'sheet' | 'slides' | 'book';

/** A kind with no label is named by its icon, in the reader's language. */
type Kind = { icon: Icon; label: string } | { icon: keyof Messages['kinds']; label?: undefined };

/** The first pattern that matches the media type decides. */
const KINDS: readonly [RegExp, Kind][] = [
  [/html/, { icon: 'web' }],
  [/multipart\/related|mimearchive/, { icon: 'web', label: 'MHT' }],
  [/pdf/, { icon: 'pdf', label: 'PDF' }],
  [/wordprocessingml|ms-word/, { icon: 'document', label: 'DOCX' }],
  [/msword/, { icon: 'document', label: 'DOC' }],
  [/opendocument\.text/, { icon: 'document', label: 'ODT' }],
  [/rtf/, { icon: 'document', label: 'RTF' }],
  [/ms-excel\.sheet\.binary/, { icon: 'sheet', label: 'XLSB' }],
  [/spreadsheetml|ms-excel\./, { icon: 'sheet', label: 'XLSX' }],
  [/ms-excel/, { icon: 'sheet', label: 'XLS' }],
  [/opendocument\.spreadsheet/, { icon: 'sheet', label: 'ODS' }],
  [/csv/, { icon: 'sheet', label: 'CSV' }],
  [/tab-separated/, { icon: 'sheet', label: 'TSV' }],
  [/presentationml|ms-powerpoint\./, { icon: 'slides', label: 'PPTX' }],
  [/ms-powerpoint/, { icon: 'slides', label: 'PPT' }],
  [/opendocument\.presentation/, { icon: 'slides', label: 'ODP' }],
  [/epub/, { icon: 'book', label: 'EPUB' }],
  [/fictionbook|fb2/, { icon: 'book', label: 'FB2' }],
  [/ms-visio\.drawing/, { icon: 'image', label: 'VSDX' }],
  [/opendocument\.graphics/, { icon: 'image', label: 'ODG' }],
  [/xps/, { icon: 'document', label: 'XPS' }],
  [/ms-outlook-pst/, { icon: 'mail', label: 'PST' }],
  [/mbox/, { icon: 'mail', label: 'MBOX' }],
  [/ms-outlook|ms-tnef/, { icon: 'mail', label: 'Outlook' }],
  [/^message\//, { icon: 'mail' }],
  [/gzip/, { icon: 'archive', label: 'GZIP' }],
  [/x-7z/, { icon: 'archive', label: '7Z' }],
  [/vnd\.rar/, { icon: 'archive', label: 'RAR' }],
  [/x-tar/, { icon: 'archive', label: 'TAR' }],
  [/x-bzip2/, { icon: 'archive', label: 'BZIP2' }],
  [/x-xz/, { icon: 'archive', label: 'XZ' }],
  [/zstd/, { icon: 'archive', label: 'ZSTD' }],
  [/ipynb/, { icon: 'text', label: 'Jupyter' }],
  [/zip/, { icon: 'archive', label: 'ZIP' }],
  [/markdown/, { icon: 'text', label: 'Markdown' }],
  [/json/, { icon: 'text', label: 'JSON' }],
  [/\/xml/, { icon: 'text', label: 'XML' }],
  [/^text\/(?:plain|x-source-code)/, { icon: 'text' }],
  [/octet-stream|x-key-file|x-settings-file|x-server-script/, { icon: 'other' }],
];

export function kindOfType(mime: string, t: Messages): { icon: Icon; label: string } {
  const kind = KINDS.find(([pattern]) => pattern.test(mime))?.[1];
  if (kind !== undefined) return { icon: kind.icon, label: kind.label ?? t.kinds[kind.icon] };
  const subtype = mime.replace(/^.*\/(x-|vnd\.)?/, '');
  return { icon: mime.startsWith('image/') ? 'image' : 'other', label: subtype.toUpperCase() };
}

/** A row or a pushed text is plain text to the index, but no file to the reader. */
export function kindOf({ url, id = url, mime }: { url: string; id?: string; mime: string }, t: Messages) {
  const isRecord = isRecordUrl(id) && mime === 'text/plain';
  return isRecord ? { icon: 'record' as Icon, label: t.kinds.record } : kindOfType(mime, t);
}
