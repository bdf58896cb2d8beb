import type { PathRule, RuleList } from '../src/core/rule-list.js';
import { UnpackBudget } from './archives/unpack-budget.js';
import { asBuffer } from './bytes.js';
import { type ParseOutcome, UnreadableError } from './document.js';
import { oversized, toUnreadable } from './failures.js';
import { headOf, identify } from './identify.js';
import { charsetOf, lastSegment, nameOf } from './labels.js';
import { failure, success, unsupported, withheld } from './outcomes.js';
import type { EmbeddedFile, EmbedResult, Format, ParseContext, Parser } from './parser.js';
import type { FormatRegistry } from './registry.js';
import type { DocumentLabel, ParseRequest, ParseSettings } from './settings.js';
import type { TextBuilder } from './text-builder.js';
import { chooseTitle } from './titles.js';
import { beginsAsKey, KEY } from './withheld.js';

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
  private unread = 0;
  private members = 0;
  private withholdsMembers = false;
  private exclude: readonly PathRule[] = [];
  private excluded: RuleList | undefined;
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
    this.exclude = request.exclude ?? [];
    const withholding = this.withholdingOf(request);
    if (withholding) return withheld(withholding, request);
    try {
      const { format, extraction } = await this.extract(request, []);
      const { unread, withholdsMembers } = this;
      const warnings = [...(extraction.warnings ?? []), ...this.warnings];
      if (unread > MAX_WARNINGS) warnings.push(`and ${unread - MAX_WARNINGS} more were left unread`);
      const hasOcr = this.settings.ocr !== undefined;
      return success(extraction, { warnings, unread, withholdsMembers }, format, nameOf(request), hasOcr);
    } catch (error) {
      return failure(error, request, this.format);
    }
  }

  private withholdingOf(request: ParseRequest) {
    return this.registry.withholdingOf(request) ?? (beginsAsKey(headOf(request.bytes)) ? KEY : undefined);
  }

  /** `path` names the attachments and members that lead to this file. A compressed file's content has no name in it. */
  private async extract(request: ParseRequest, path: readonly string[]) {
    const { limits } = this.settings;
    const bytes = asBuffer(request.bytes);
    if (bytes.length === 0) throw new UnreadableError('empty', 'it is empty');
    const withholding = path.length > 0 && this.withholdingOf(request);
    if (withholding) throw new UnreadableError('withheld', withholding.reason);
    if (path.length > limits.archiveDepth) {
      const reason = `files are nested more than ${limits.archiveDepth} deep (Limits.ArchiveDepth)`;
      throw new UnreadableError('too-large', reason);
    }

    const format = await identify(bytes, this.registry.formatOf(request), this.registry);
    if (format === undefined) throw unsupported(request);
    // A compressed tar is an archive like any other: the limit on one file's size is for its members.
    const isArchive = path.at(-1) === '' && format.holdsFiles;
    if (bytes.length > limits.documentSize && !isArchive) throw oversized(bytes.length, limits);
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
      wouldRead: (name) => !this.refusalOf({ url: request.url, name: lastSegment(name) }),
      leaveUnread: (warning) => {
        this.withholdsMembers = true;
        this.leaveUnread(path, warning);
      },
      passOver: () => {
        this.withholdsMembers = true;
      },
      unwrap: async (name, bytes) => {
        const inner = { ...request, name, bytes, contentType: undefined };
        return (await this.extract(inner, [...path, ''])).extraction;
      },
    };
  }

  private async embed(
    file: EmbeddedFile,
    into: TextBuilder,
    request: ParseRequest,
    path: readonly string[],
  ): Promise<EmbedResult> {
    const { url, charset } = request;
    const label = this.labelOf(file, url);
    const isExcluded = await this.isExcluded(request, path);
    if (isExcluded || !this.hasRoomFor(path, into)) {
      this.withholdsMembers ||= isExcluded || this.mayHoldSecrets(label);
      return 'skipped';
    }
    const place = { kind: file.kind, name: file.name };
    into.startPart(place);
    // The name of an embedded object is made up, and no reader sees it.
    if (!file.isUntyped) into.addBlock(file.name);
    try {
      const refusal = this.refusalOf(label);
      if (refusal) throw refusal;
      const inner = { ...label, bytes: await file.read(), charset: charset ?? charsetOf(file.contentType) };
      const { format, extraction } = await this.extract(inner, path);
      for (const warning of extraction.warnings ?? []) this.leaveUnread(path, warning);
      const title = format.hasHiddenTitle && file.isUntyped ? '' : chooseTitle(extraction, '');
      if (!extraction.text.includes(title)) into.addBlock(title);
      into.addExtraction(extraction, place);
      return 'parsed';
    } catch (error) {
      const cause = toUnreadable(error);
      if (cause.status === 'empty') return 'skipped';
      this.withholdsMembers ||= cause.status === 'withheld' || this.mayHoldSecrets(label);
      if (cause.status === 'too-large') into.markTruncated();
      this.leaveUnread(path, cause.message);
      return cause.status === 'unsupported' || cause.status === 'withheld' ? 'skipped' : cause;
    } finally {
      into.startPart();
    }
  }

  /** Of a file that is not read, only the name can tell. */
  private mayHoldSecrets(label: DocumentLabel): boolean {
    return Boolean(this.registry.withholdingOf(label) ?? this.registry.formatOf(label)?.holdsFiles);
  }

  /** Mail programs often give a wrong type, such as text/plain, while the name is right. */
  private labelOf({ name, contentType, isUntyped }: EmbeddedFile, url: string): DocumentLabel {
    const byName = { url, name: isUntyped ? 'object' : lastSegment(name) };
    const byType = { ...byName, contentType };
    const isNameEnough = this.registry.formatOf(byName) ?? this.registry.withholdingOf(byName);
    return !isNameEnough && this.registry.formatOf(byType) ? byType : byName;
  }

  /** Why a file's bytes are not even asked for. */
  private refusalOf(label: DocumentLabel): UnreadableError | undefined {
    const withholding = this.registry.withholdingOf(label);
    if (withholding) return new UnreadableError('withheld', withholding.reason);
    return this.registry.mimeOf(label) === undefined ? unsupported(label) : undefined;
  }

  /** Not even the name of an excluded file is indexed. */
  private async isExcluded({ url }: ParseRequest, path: readonly string[]): Promise<boolean> {
    if (this.exclude.length === 0 || !this.format?.holdsFiles) return false;
    this.excluded ??= new (await import('../src/core/rule-list.js')).RuleList(this.exclude);
    const inside = path.filter(Boolean).flatMap((name) => name.split('/'));
    const segments = inside.map((name) => encodeURIComponent(name.toWellFormed()));
    const rule = this.excluded.match([url.split('?', 1)[0], ...segments].join('/'));
    if (rule) this.leaveUnread(path, `it matches the Exclude rule ${rule.text}`);
    return rule !== undefined;
  }

  private hasRoomFor(path: readonly string[], into: TextBuilder): boolean {
    const { archiveMembers } = this.settings.limits;
    if (into.isFull) {
      this.leaveUnread(path, 'the text before it is as long as a text may be (Limits.TextLength)');
    } else if (++this.members > archiveMembers) {
      into.markTruncated();
      this.leaveUnread(path, `only the first ${archiveMembers} files are read (Limits.ArchiveMembers)`);
    } else return true;
    return false;
  }

  private leaveUnread(path: readonly string[], reason: string): void {
    if (++this.unread > MAX_WARNINGS) return;
    const place = path.filter(Boolean).join('/');
    this.warnings.push(place === '' ? reason : `${place}: ${reason}`);
  }
}
