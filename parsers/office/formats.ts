import type { Format } from '../parser.js';

const OOXML = 'application/vnd.openxmlformats-officedocument';
const ODF = 'application/vnd.oasis.opendocument';

const loadOpenDocument = async () => (await import('./opendocument/opendocument.js')).parseOpenDocument;

const FORMATS: readonly Omit<Format, 'isolated'>[] = [
  {
    name: 'pdf',
    mimeTypes: ['application/pdf', 'application/x-pdf'],
    extensions: ['pdf'],
    load: async () => (await import('./pdf/pdf.js')).parsePdf,
  },
  {
    name: 'docx',
    mimeTypes: [
      `${OOXML}.wordprocessingml.document`,
      `${OOXML}.wordprocessingml.template`,
      'application/vnd.ms-word.document.macroenabled.12',
      'application/vnd.ms-word.template.macroenabled.12',
    ],
    extensions: ['docx', 'docm', 'dotx', 'dotm'],
    load: async () => (await import('./ooxml/docx.js')).parseDocx,
  },
  {
    name: 'xlsx',
    mimeTypes: [
      `${OOXML}.spreadsheetml.sheet`,
      `${OOXML}.spreadsheetml.template`,
      'application/vnd.ms-excel.sheet.macroenabled.12',
      'application/vnd.ms-excel.template.macroenabled.12',
    ],
    extensions: ['xlsx', 'xlsm', 'xltx', 'xltm'],
    load: async () => (await import('./ooxml/xlsx.js')).parseXlsx,
  },
  {
    name: 'xlsb',
    mimeTypes: ['application/vnd.ms-excel.sheet.binary.macroenabled.12'],
    extensions: ['xlsb'],
    load: async () => (await import('./ooxml/xlsb.js')).parseXlsb,
  },
  {
    name: 'vsdx',
    mimeTypes: [
      'application/vnd.ms-visio.drawing',
      'application/vnd.ms-visio.drawing.main+xml',
      'application/vnd.ms-visio.drawing.macroenabled.12',
      'application/vnd.ms-visio.template',
    ],
    extensions: ['vsdx', 'vsdm', 'vstx', 'vstm'],
    load: async () => (await import('./ooxml/vsdx.js')).parseVsdx,
  },
  {
    name: 'xps',
    mimeTypes: ['application/vnd.ms-xpsdocument', 'application/oxps'],
    extensions: ['xps', 'oxps'],
    load: async () => (await import('./ooxml/xps.js')).parseXps,
  },
  {
    name: 'pptx',
    mimeTypes: [
      `${OOXML}.presentationml.presentation`,
      `${OOXML}.presentationml.slideshow`,
      `${OOXML}.presentationml.template`,
      'application/vnd.ms-powerpoint.presentation.macroenabled.12',
      'application/vnd.ms-powerpoint.slideshow.macroenabled.12',
      'application/vnd.ms-powerpoint.template.macroenabled.12',
    ],
    extensions: ['pptx', 'pptm', 'ppsx', 'ppsm', 'potx', 'potm'],
    load: async () => (await import('./ooxml/pptx.js')).parsePptx,
  },
  {
    name: 'doc',
    mimeTypes: ['application/msword', 'application/vnd.ms-word'],
    extensions: ['doc', 'dot'],
    load: async () => (await import('./binary/doc.js')).parseDoc,
  },
  {
    name: 'xls',
    mimeTypes: ['application/vnd.ms-excel', 'application/msexcel', 'application/x-msexcel'],
    extensions: ['xls', 'xlt'],
    load: async () => (await import('./binary/xls.js')).parseXls,
  },
  {
    name: 'ppt',
    mimeTypes: ['application/vnd.ms-powerpoint', 'application/mspowerpoint'],
    extensions: ['ppt', 'pps'],
    load: async () => (await import('./binary/ppt.js')).parsePpt,
  },
  {
    name: 'odt',
    mimeTypes: [`${ODF}.text`, `${ODF}.text-template`, `${ODF}.text-master`],
    extensions: ['odt', 'ott', 'odm', 'fodt'],
    load: loadOpenDocument,
  },
  {
    name: 'ods',
    mimeTypes: [`${ODF}.spreadsheet`, `${ODF}.spreadsheet-template`],
    extensions: ['ods', 'ots', 'fods'],
    load: loadOpenDocument,
  },
  {
    name: 'odp',
    mimeTypes: [`${ODF}.presentation`, `${ODF}.presentation-template`],
    extensions: ['odp', 'otp', 'fodp'],
    load: loadOpenDocument,
  },
  {
    name: 'odg',
    mimeTypes: [`${ODF}.graphics`, `${ODF}.graphics-template`],
    extensions: ['odg', 'otg', 'fodg'],
    load: loadOpenDocument,
  },
  {
    name: 'rtf',
    mimeTypes: ['application/rtf', 'text/rtf', 'application/x-rtf'],
    extensions: ['rtf'],
    load: async () => (await import('./rtf/rtf.js')).parseRtf,
  },
  {
    name: 'epub',
    mimeTypes: ['application/epub+zip'],
    extensions: ['epub'],
    hasHiddenTitle: false,
    load: async () => (await import('./epub.js')).parseEpub,
  },
  {
    name: 'msg',
    mimeTypes: ['application/vnd.ms-outlook'],
    extensions: ['msg'],
    hasHiddenTitle: false,
    holdsFiles: true,
    load: async () => (await import('../mail/msg.js')).parseMsg,
  },
];

export const OFFICE_FORMATS: readonly Format[] = FORMATS.map((format) => ({
  isolated: true,
  hasHiddenTitle: true,
  ...format,
}));
