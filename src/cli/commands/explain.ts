import { loadConfig } from '../../../config/load.js';
import { openInspector } from '../../../indexers/inspect/inspector.js';
import type { Explanation } from '../../../indexers/inspect/types.js';
import { withHidden } from '../../../indexers/inspect/visibility.js';
import { readableUrl } from '../../core/url.js';
import { withAccessDates } from '../../engine/config-history.js';
import { withSidNames } from '../../http/access/accounts.js';
import type { ExplainOptions } from '../options.js';
import { print, printJson } from '../output.js';
import { callerNamed } from '../user.js';

const LABELS: readonly (readonly [label: string, field: keyof Explanation])[] = [
  ['URL', 'url'],
  ['State', 'state'],
  ['Reason', 'reason'],
  ['Rule', 'rule'],
  ['Leads to', 'target'],
  ['Area', 'area'],
  ['Referrer', 'referrer'],
  ['Last answer', 'status'],
  ['Recorded', 'checkedAt'],
  ['Type', 'mime'],
  ['Parser', 'parser'],
  ['Charset', 'charset'],
];
const URL_FIELDS: readonly (keyof Explanation)[] = ['url', 'reason', 'target', 'referrer'];
const LABEL_WIDTH = 13;

export async function run(urlOrPath: string, options: ExplainOptions): Promise<void> {
  const config = await loadConfig(options.config);
  const caller = await callerNamed(config, options.user);
  const inspector = openInspector(caller ? await withAccessDates(config) : config);
  try {
    const explanation = await withSidNames(
      config,
      await withHidden(config, inspector.explain(urlOrPath, caller)),
    );
    if (options.json) printJson(explanation);
    else printFields(explanation);
  } finally {
    inspector.close();
  }
}

function printFields(explanation: Explanation): void {
  for (const [label, field] of LABELS) {
    if (explanation[field] === undefined) continue;
    const value = String(explanation[field]);
    print(`${label}:`.padEnd(LABEL_WIDTH) + (URL_FIELDS.includes(field) ? readableUrl(value) : value));
  }
  const { visible, access, namesakes = [] } = explanation;
  for (const url of namesakes) print('Same name:'.padEnd(LABEL_WIDTH) + readableUrl(url));
  if (access) print(`${'Visible:'.padEnd(LABEL_WIDTH)}${visible ? 'yes' : 'no'}: ${access}`);
}
