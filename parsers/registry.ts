import { BUILT_IN_FORMATS, PLAIN_TEXT, SOURCE_CODE } from './formats.js';
import { extensionOf, hasExtension, mediaTypeOf, nameOf } from './labels.js';
import type { Format } from './parser.js';
import type { CustomFormat, DocumentLabel, ParseSettings } from './settings.js';
import { isServerScript, KEY, SERVER_SCRIPT, type Withholding, withholdingOf } from './withheld.js';

export const UNKNOWN_TYPE = 'application/octet-stream';

/** What servers send when they do not know the type, or want a browser to save the file. */
const VAGUE_TYPES = new Set([
  '',
  UNKNOWN_TYPE,
  'binary/octet-stream',
  'application/binary',
  'application/unknown',
  'application/download',
  'application/x-download',
  'application/force-download',
]);

/** An address that ends so tells nothing of what it answers with. */
const SCRIPT_EXTENSIONS = new Set(['', 'php', 'asp', 'aspx', 'ashx', 'jsp', 'cgi', 'do', 'action']);

const TYPE_BY_NAME = new Map([
  ['winmail.dat', 'application/vnd.ms-tnef'],
  ['win.dat', 'application/vnd.ms-tnef'],
]);

const IMAGE_FORMATS: readonly Format[] = (
  [
    ['image/png', 'png'],
    ['image/jpeg', 'jpg', 'jpeg'],
    ['image/tiff', 'tif', 'tiff'],
    ['image/bmp', 'bmp'],
    ['image/webp', 'webp'],
  ] as const
).map(([mimeType, ...extensions]) => ({
  name: 'image',
  mimeTypes: [mimeType],
  extensions,
  isolated: true,
  load: async () => (await import('./image.js')).parseImage,
}));

/** Of a kind that OCR reads. */
export function isImage(type: string, extension: string): boolean {
  return IMAGE_FORMATS.some(({ mimeTypes, extensions }) =>
    type ? mimeTypes.includes(type) : extensions.includes(extension),
  );
}

/** The built-in formats, as `DocFormat` changes them and adds to them. */
export class FormatRegistry {
  private readonly byType = new Map<string, Format>();
  private readonly typeByExtension = new Map<string, string>();
  private readonly custom = new Set<Format>();
  /** Those that `DocFormat` names. */
  private readonly askedExtensions = new Set<string>();

  constructor({ formats, ocr, folder }: ParseSettings) {
    for (const format of [...BUILT_IN_FORMATS, ...(ocr ? IMAGE_FORMATS : [])]) {
      for (const type of format.mimeTypes) this.byType.set(type, format);
      for (const extension of format.extensions) this.typeByExtension.set(extension, format.mimeTypes[0]);
    }
    for (const entry of formats) this.addCustom(entry, folder);
  }

  /**
   * The type that a document is said to be of, or undefined if it is not to be parsed: there is then no
   * need to read it. `UNKNOWN_TYPE` means that only its bytes can tell.
   */
  mimeOf(label: DocumentLabel): string | undefined {
    if (this.withholdingOf(label)) return undefined;
    const type = this.formatOf(label)?.mimeTypes[0];
    return type ?? (mayBeAnything(label) ? UNKNOWN_TYPE : undefined);
  }

  /** By its `Content-Type` if that says anything, or else by its extension. */
  formatOf(label: DocumentLabel): Format | undefined {
    const given = mediaTypeOf(label.contentType ?? '');
    const format = this.ofType(VAGUE_TYPES.has(given) ? this.typeByName(nameOf(label)) : given);
    // A site's scripts are its machinery, and an address such as `get.php` answers with something else.
    return format === SOURCE_CODE && label.contentType !== undefined ? undefined : format;
  }

  /** Why a file must not be read, as far as its name tells. What a site sends is its to publish. */
  withholdingOf(label: DocumentLabel): Withholding | undefined {
    if (label.contentType !== undefined) return undefined;
    const name = nameOf(label);
    const isRun = label.isServed && isServerScript(label.url);
    const withholding = withholdingOf(name) ?? (isRun ? SERVER_SCRIPT : undefined);
    if (!withholding || !this.askedExtensions.has(extensionOf(name))) return withholding;
    // Keynote's files end in `.key` too, and a converter may be given for them.
    const format = this.formatOf(label);
    return withholding === KEY && !(format && this.isCustom(format)) ? KEY : undefined;
  }

  ofType(type: string | undefined): Format | undefined {
    return type === undefined ? undefined : this.byType.get(type);
  }

  /** A user's module or command reads it. */
  isCustom(format: Format): boolean {
    return this.custom.has(format);
  }

  private typeByName(name: string): string | undefined {
    return this.typeByExtension.get(extensionOf(name)) ?? TYPE_BY_NAME.get(name.toLowerCase());
  }

  private addCustom(entry: CustomFormat, folder: string | undefined): void {
    const type = entry.mimeType.toLowerCase();
    for (const extension of entry.extensions ?? []) {
      this.typeByExtension.set(extension, type);
      this.askedExtensions.add(extension);
    }
    const builtIn = this.byType.get(type);
    if (entry.module === undefined && entry.command === undefined) {
      if (!builtIn && type.startsWith('text/')) this.byType.set(type, { ...PLAIN_TEXT, mimeTypes: [type] });
      return;
    }
    const format: Format = {
      name: entry.module === undefined ? 'command' : 'module',
      mimeTypes: [type],
      extensions: entry.extensions ?? [],
      isolated: true,
      load: async () => (await import('./custom/load.js')).loadCustomParser(entry, folder),
    };
    this.custom.add(format);
    for (const synonym of builtIn?.mimeTypes ?? [type]) this.byType.set(synonym, format);
  }
}

function mayBeAnything(label: DocumentLabel): boolean {
  if (label.contentType === undefined) return !hasExtension(nameOf(label));
  if (!VAGUE_TYPES.has(mediaTypeOf(label.contentType))) return false;
  return label.url.split('?', 1)[0].endsWith('/') || SCRIPT_EXTENSIONS.has(extensionOf(nameOf(label)));
}
