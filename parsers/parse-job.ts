import { UnpackBudget } from './archives/unpack-budget.js';
import { asBuffer } from './bytes.js';
import { type ParseOutcome, UnreadableError } from './document.js';
import { identify } from './identify.js';
import { charsetOf, lastSegment, nameOf } from './labels.js';
import { failure, oversized, success, toUnreadable, unsupported } from './outcomes.js';
import type { EmbeddedFile, EmbedResult, Format, ParseContext, Parser } from './parser.js';
import type { FormatRegistry } from './registry.js';
import type { ParseRequest, ParseSettings } from './settings.js';
import type { TextBuilder } from './text-builder.js';
import { chooseTitle } from './titles.js';

const MAX_WARNINGS = 20;

/** A dynamic import costs as much as a small page, even when the module is loaded. */
const loadedParsers = new WeakMap<Format, Promise<Parser>>();

function parserOf(format: Format): Promise<Parser> {
  const parser = loadedParsers.get(format) ?? format.load();
  loadedParsers.set(format, parser);
  return parser;
}

/** Parses one document and all that is nested in it, in this thread and under one set of limits. */
export class ParseJob {
  private readonly budget: UnpackBudget;
  private readonly warnings: string[] = [];
  private members = 0;
  /** The outermost document's, as far as it is known. */
  private format: Format | undefined;

  constructor(
    private readonly settings: ParseSettings,
    private readonly registry: FormatRegistry,
    private readonly ocr?: ParseContext['ocr'],
  ) {
    this.budget = new UnpackBudget(settings.limits.unpackedSize);
  }

  async run(request: ParseRequest): Promise<ParseOutcome> {
    this.format = this.registry.formatOf(request);
    try {
      const { format, extraction } = await this.extract(request, []);
      const warnings = [...(extraction.warnings ?? []), ...this.warnings];
      return success({ ...extraction, warnings }, format, nameOf(request), this.settings.ocr !== undefined);
    } catch (error) {
      return failure(error, request, this.format);
    }
  }

  /** `path` names the attachments and members that lead to this file. */
  private async extract(request: ParseRequest, path: readonly string[]) {
    const { limits } = this.settings;
    const bytes = asBuffer(request.bytes);
    if (bytes.length === 0) throw new UnreadableError('empty', 'it is empty');
    if (bytes.length > limits.documentSize) throw oversized(bytes.length, limits);
    if (path.length > limits.archiveDepth) {
      const reason = `files are nested more than ${limits.archiveDepth} deep (Limits.ArchiveDepth)`;
      throw new UnreadableError('too-large', reason);
    }

    const format = await identify(bytes, this.registry.formatOf(request), this.registry);
    if (format === undefined) throw unsupported(request);
    if (path.length === 0) this.format = format;
    const parse = await parserOf(format);
    return { format, extraction: await parse(bytes, this.contextOf(request, format, path)) };
  }

  private contextOf(request: ParseRequest, format: Format, path: readonly string[]): ParseContext {
    return {
      url: request.url,
      name: nameOf(request),
      mime: format.mimeTypes[0],
      charset: request.charset ?? charsetOf(request.contentType),
      content: request.content ?? [],
      remove: request.remove ?? [],
      layout: request.layout,
      limits: this.settings.limits,
      budget: this.budget,
      ocr: this.ocr,
      embed: (file, into) => this.embed(file, into, request, [...path, file.name]),
      unwrap: async (name, bytes) => {
        const inner = { ...request, name, bytes, contentType: undefined };
        return (await this.extract(inner, [...path, name])).extraction;
      },
    };
  }

  private async embed(
    file: EmbeddedFile,
    into: TextBuilder,
    { url, charset }: ParseRequest,
    path: readonly string[],
  ): Promise<EmbedResult> {
    if (into.isFull || !this.countMember(into)) return 'skipped';
    const place = { kind: file.kind, name: file.name };
    into.startPart(place);
    into.addBlock(file.name);
    try {
      // Mail programs often give a wrong type, such as text/plain, while the name is right.
      const byName = { url, name: lastSegment(file.name) };
      const hasKnownName = this.registry.formatOf(byName) !== undefined;
      const label = hasKnownName ? byName : { ...byName, contentType: file.contentType };
      if (this.registry.mimeOf(label) === undefined) return 'skipped';
      const request = { ...label, bytes: await file.read(), charset: charset ?? charsetOf(file.contentType) };
      const { extraction } = await this.extract(request, path);
      const title = chooseTitle(extraction, '');
      if (!extraction.text.includes(title)) into.addBlock(title);
      into.addExtraction(extraction, place);
      return 'parsed';
    } catch (error) {
      const cause = toUnreadable(error);
      if (cause.status === 'empty' || cause.status === 'unsupported') return 'skipped';
      if (cause.status === 'too-large') into.markTruncated();
      this.warn(`${path.join('/')}: ${cause.message}`);
      return cause;
    } finally {
      into.startPart();
    }
  }

  /** False past the limit. */
  private countMember(into: TextBuilder): boolean {
    const { archiveMembers } = this.settings.limits;
    if (++this.members <= archiveMembers) return true;
    into.markTruncated();
    if (this.members === archiveMembers + 1) {
      this.warnings.push(`only the first ${archiveMembers} files in it were read (Limits.ArchiveMembers)`);
    }
    return false;
  }

  private warn(warning: string): void {
    if (this.warnings.length < MAX_WARNINGS) this.warnings.push(warning);
  }
}
