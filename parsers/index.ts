import { MEGABYTE } from '../src/core/limits.js';
import { type ParseOutcome, UnreadableError } from './document.js';
import { oversized } from './failures.js';
import { HTML } from './formats.js';
import { headOf, isContainer, mayBeReadable } from './identify.js';
import { ParserProcess } from './isolation/parser-process.js';
import { failure, unsupported, withheld } from './outcomes.js';
import { ParseJob } from './parse-job.js';
import { FormatRegistry, UNKNOWN_TYPE } from './registry.js';
import type { DocumentLabel, ParseRequest, ParseSettings } from './settings.js';
import { beginsAsKey, KEY } from './withheld.js';

export type { Link, ParsedDocument, ParseOutcome } from './document.js';
export { HEAD_BYTES } from './identify.js';
export { whyUnsupported } from './outcomes.js';
export { type DocumentLabel, type ParseRequest, type ParseSettings, parseSettingsOf } from './settings.js';

/** Even a safe format takes several times its size in memory, so a larger file gets a memory limit. */
const MAX_BYTES_IN_THREAD = 8 * MEGABYTE;

/**
 * Turns bytes into documents. Safe formats are parsed in the caller's thread; the others in one child
 * process, which starts when it is first needed. Calls may overlap.
 */
export class DocumentParser {
  private readonly registry: FormatRegistry;
  private readonly child: ParserProcess;

  constructor(private readonly settings: ParseSettings) {
    this.registry = new FormatRegistry(settings);
    this.child = new ParserProcess(settings);
  }

  /** Undefined if no parser reads such a document, so that it need not be fetched. */
  mimeOf(label: DocumentLabel): string | undefined {
    return this.registry.mimeOf(label);
  }

  /**
   * The outcome for a file that is known by its name only, if its name tells that. For a file with no
   * extension, its first `HEAD_BYTES` may.
   */
  unreadOutcomeOf(label: DocumentLabel, head?: Uint8Array): ParseOutcome | undefined {
    const withholding = this.registry.withholdingOf(label);
    if (withholding) return withheld(withholding, label);
    const mime = this.registry.mimeOf(label);
    if (mime === UNKNOWN_TYPE && head) {
      if (beginsAsKey(headOf(head))) return withheld(KEY, label);
      if (mayBeReadable(headOf(head))) return undefined;
    } else if (mime !== undefined) return undefined;
    return failure(unsupported(label), label, undefined);
  }

  /** Whether such a document goes to the child process whatever it holds. */
  isIsolated(label: DocumentLabel): boolean {
    return this.registry.formatOf(label)?.isolated ?? false;
  }

  /** Never throws for a bad document; only if the child process cannot start, or is closed meanwhile. */
  async parse(request: ParseRequest): Promise<ParseOutcome> {
    const size = request.bytes.length;
    if (size > this.settings.limits.documentSize) return this.tooLarge(request, size);
    if (!this.isRisky(request)) return new ParseJob(this.settings, this.registry).run(request);
    try {
      return await this.child.parse(request);
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      return failure(error, request, this.registry.formatOf(request));
    }
  }

  /** The outcome for a document that is past the limit, and so was not read. */
  tooLarge(label: DocumentLabel, size: number): ParseOutcome {
    return failure(oversized(size, this.settings.limits), label, this.registry.formatOf(label));
  }

  /** Throws if a module, a command or the OCR program that the config names cannot be used. */
  async verify(): Promise<void> {
    const { formats, ocr } = this.settings;
    if (formats.length === 0 && ocr === undefined) return;
    const { verifySettings } = await import('./verify.js');
    await verifySettings(this.settings, this.registry, this.child);
  }

  close(): Promise<void> {
    return this.child.close();
  }

  private isRisky(request: ParseRequest): boolean {
    const { bytes, content = [], remove = [] } = request;
    if (bytes.length === 0) return false;
    const format = this.registry.formatOf(request);
    const needsTree = format === HTML && content.length + remove.length > 0;
    return (
      (format?.isolated ?? true) || needsTree || bytes.length > MAX_BYTES_IN_THREAD || isContainer(bytes)
    );
  }
}
