import { readableUrl } from '../../src/core/url.js';
import type { Verdict } from '../verdict.js';
import type { Pass } from './pass.js';
import type { Run } from './run.js';

/** In a smaller area, losing half of the documents is an everyday thing. */
const SMALLEST_GUARDED_AREA = 20;
/** But even there, this many pages do not turn into one text by an edit. */
const SMALLEST_NOTICE = 3;
const CONFIRM = 'run "yserver index --confirm-removal"';

/** Pages that now hold one and the same text, or none, in place of their own. */
export interface Replacements {
  count(pass: Pass): number;
  /** Applies them, or with `heldBack` keeps the old copies. */
  settle(pass: Pass, heldBack?: Omit<Verdict, 'evidence'>): Promise<void>;
}

/** The end of a pass: removals and shared replacements take effect, unless they look like an accident. */
export async function settleRemovals(run: Run, pass: Pass, replacements?: Replacements): Promise<void> {
  const { recorder } = run;
  const isConfirmed = run.options.confirmRemoval ?? false;
  checkHealth(run, pass, isConfirmed);
  if (!isConfirmed) guardAgainstMassChange(run, pass, replacements?.count(pass) ?? 0);

  for (const removal of recorder.removals.takeAll(pass.row.id)) {
    const { previous, verdict } = removal;
    // An incomplete pass proves nothing by what it did not get, while a ban was read in so many words.
    const isProven = !pass.isIncomplete || verdict.evidence === 'forbidden';
    if (isConfirmed || (isProven && !pass.heldBack)) recorder.remove(pass, removal);
    else recorder.keep(pass, previous, { ...verdict, ...heldBack(`${verdict.reason}, but its removal`) });
    await run.keepUp();
  }
  const replacement = 'its text is gone or is now that of other pages, but the change';
  await replacements?.settle(pass, pass.heldBack && heldBack(replacement));
}

function heldBack(subject: string): Omit<Verdict, 'evidence'> {
  return { state: 'failed', cause: 'held-back', reason: `${subject} is held back` };
}

function checkHealth({ recorder }: Run, pass: Pass, isConfirmed: boolean): void {
  const { doubtful, documents, healthy } = pass;
  if (doubtful > documents / 2 && !pass.isIncomplete) {
    pass.markIncomplete(
      `${doubtful} of its ${documents} documents could not be read. Their old copies are kept.`,
    );
  }
  const refused = recorder.removals.count(pass.row.id, 'refused');
  if (refused > healthy && !isConfirmed) {
    const hint = `Check the credentials or the permissions, or ${CONFIRM}.`;
    pass.markIncomplete(
      `Access to ${refused} of its ${documents} documents was refused, so they are kept. ${hint}`,
    );
  }
}

function guardAgainstMassChange({ recorder }: Run, pass: Pass, replacements: number): void {
  const { documents, healthy, row } = pass;
  const forbidden = recorder.removals.count(row.id, 'forbidden');
  const removals = recorder.removals.count(row.id);
  const hits = removals + replacements;
  const isEmpty = hits > 0 && healthy + forbidden === 0;
  const isMass = documents >= SMALLEST_GUARDED_AREA && hits > documents / 2;
  const isNotice = replacements >= SMALLEST_NOTICE && replacements > documents / 2;
  if (!isEmpty && !isMass && !isNotice) return;

  const changes = [
    ...(removals > 0 ? [`${removals} would be removed`] : []),
    ...(replacements > 0 ? [`${replacements} would be replaced by one and the same text`] : []),
  ];
  const source = readableUrl(pass.area.prefix).replace(/^file:\/\/(.*)\/$/, '$1');
  const opening = isEmpty && replacements === 0 ? `${source} is unexpectedly empty. ` : '';
  const problem = `Of its ${documents} documents, ${changes.join(' and ')}. This is held back; if it is right, ${CONFIRM}.`;
  pass.holdBack({ removals, replacements, documents }, opening + problem);
}
