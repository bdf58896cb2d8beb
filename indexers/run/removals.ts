import { HELD_BACK } from '../../src/catalog/url-row.js';
import { readableUrl } from '../../src/core/url.js';
import type { Verdict } from '../verdict.js';
import type { Pass } from './pass.js';
import type { Removal } from './recorder.js';
import type { Run } from './run.js';

/** In a smaller area, losing half of the documents is an everyday thing. */
const SMALLEST_GUARDED_AREA = 20;
/** But even there, this many pages do not turn into one text by an edit. */
const SMALLEST_NOTICE = 3;

/** Pages that now hold one and the same text, or none, in place of their own. */
export interface Replacements {
  count(pass: Pass): number;
  /** Applies them, or with `heldBack` keeps the old copies. */
  settle(pass: Pass, heldBack?: Omit<Verdict, 'evidence'>): Promise<void>;
}

/** Decides what the operator's confirmation covers in each area. */
export function applyConfirmation(
  { options: { confirmRemoval }, tables }: Run,
  passes: readonly Pass[],
): void {
  if (!confirmRemoval) return;
  const counts = passes.map(({ row }) => tables.urls.countHeldBack(row.id));
  const coversAll = confirmRemoval === true && counts.every((count) => count === 0);
  for (const [position, pass] of passes.entries()) {
    const wasShown =
      typeof confirmRemoval !== 'object' ||
      (confirmRemoval.prefix === pass.area.prefix && confirmRemoval.count === counts[position]);
    if (wasShown) pass.confirmed = coversAll ? 'all' : 'held-back';
  }
}

/** The end of a pass: removals and shared replacements take effect, unless they look like an accident. */
export async function settleRemovals(run: Run, pass: Pass, replacements?: Replacements): Promise<void> {
  const { recorder } = run;
  const isLockedOut = checkHealth(run, pass);
  guardAgainstMassChange(run, pass, replacements?.count(pass) ?? 0);

  for (const removal of recorder.removals.takeAll(pass.row.id)) {
    const { previous, verdict } = removal;
    if (isProven(pass, removal, isLockedOut) && !pass.heldBack) recorder.remove(pass, removal);
    else recorder.keep(pass, previous, { ...verdict, ...heldBack(`${verdict.reason}, but its removal`) });
    await run.keepUp();
  }
  const replacement = 'its text is gone or is now that of other pages, but the change';
  await replacements?.settle(pass, pass.heldBack && heldBack(replacement));
}

/** An incomplete pass proves nothing by what it did not get. What it was told counts while the source answers. */
function isProven(
  { isIncomplete, stillAnswers }: Pass,
  { verdict, content }: Removal,
  isLockedOut: boolean,
): boolean {
  if (verdict.evidence === 'forbidden') return true;
  if (isLockedOut) return false;
  if (verdict.evidence === 'suspected') return stillAnswers;
  return !isIncomplete || (stillAnswers && content !== undefined);
}

function heldBack(subject: string): Omit<Verdict, 'evidence'> {
  return { state: 'failed', cause: HELD_BACK, reason: `${subject} is held back` };
}

function commandToConfirm({ area: { name } }: Pass): string {
  return `run "yserver index --confirm-removal --area ${/^[\p{L}\p{N}._:/-]+$/u.test(name) ? name : `'${name}'`}"`;
}

/** Gives true if the indexer seems to have lost its own access. */
function checkHealth({ recorder }: Run, pass: Pass): boolean {
  const { doubtful, documents, healthy, row, targets } = pass;
  if (doubtful > (targets ? 0 : documents / 2) && !pass.isIncomplete) {
    pass.markIncomplete(
      `${doubtful} of its ${documents} documents could not be read. Their old copies are kept.`,
    );
  }
  const suspected = recorder.removals.count(row.id, 'suspected');
  const refused = recorder.removals.count(row.id, 'refused') + suspected;
  // A pass over a part of the area has not tried the rest.
  const isLockedOut =
    refused > (targets ? Math.max(healthy, documents - refused) : healthy) ||
    (suspected > 0 && !pass.stillAnswers);
  if (isLockedOut) {
    const hint = `Check the credentials or the permissions, or ${commandToConfirm(pass)}.`;
    pass.markIncomplete(
      `Access to ${refused} of its ${documents} documents was refused, so they are kept. ${hint}`,
    );
  }
  return isLockedOut;
}

function guardAgainstMassChange({ recorder }: Run, pass: Pass, replacements: number): void {
  const { documents, healthy, row } = pass;
  const forbidden = recorder.removals.count(row.id, 'forbidden');
  const removals = recorder.removals.count(row.id);
  const hits = removals + replacements;
  const isEmpty = !pass.targets && hits > 0 && healthy + forbidden === 0;
  const isMass = documents >= SMALLEST_GUARDED_AREA && hits > documents / 2;
  const isNotice = replacements >= SMALLEST_NOTICE && replacements > documents / 2;
  if (!isEmpty && !isMass && !isNotice) return;

  const changes = [
    ...(removals > 0 ? [`${removals} would be removed`] : []),
    ...(replacements > 0 ? [`${replacements} would be replaced by one and the same text`] : []),
  ];
  const source = readableUrl(pass.area.prefix).replace(/^file:\/\/(.*)\/$/, '$1');
  const opening = isEmpty && replacements === 0 ? `${source} is unexpectedly empty. ` : '';
  const problem = `Of its ${documents} documents, ${changes.join(' and ')}. This is held back; if it is right, ${commandToConfirm(pass)}.`;
  pass.holdBack({ removals, replacements, documents }, opening + problem);
}
