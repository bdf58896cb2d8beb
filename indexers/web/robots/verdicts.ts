import type { Area } from '../../../config/config.js';
import { originOf } from '../../../src/core/url.js';
import type { Verdict } from '../../verdict.js';
import { robotNameOf } from '../robot-name.js';
import type { Quoted } from './parse.js';
import { parseRobots, type RobotsPolicy } from './policy.js';

type Recall = (key: string) => string | undefined;

/** Where the last good robots.txt is remembered, in base64. A site may show each robot another file. */
export function robotsKeyOf({ prefix, http }: Area): string {
  return `robots ${originOf(prefix)} ${robotNameOf(http.headers['user-agent'])}`;
}

export function policyOf(bytes: Uint8Array, area: Area): RobotsPolicy {
  return parseRobots(bytes, area.http.headers['user-agent'], area.robotsDialect);
}

export function recallPolicy(area: Area, recall: Recall): RobotsPolicy | undefined {
  const remembered = recall(robotsKeyOf(area));
  return remembered === undefined ? undefined : policyOf(Buffer.from(remembered, 'base64'), area);
}

/** Why robots.txt keeps a URL from being requested as it stands; undefined if it does not. */
export function robotsVerdict(policy: RobotsPolicy, url: string): Verdict | undefined {
  const { allowed, rule } = policy.check(url);
  if (!allowed && rule) {
    const reason = `robots.txt forbids it with "${rule.text}"`;
    return { state: 'skipped', cause: 'robots', reason, rule: citeRule(rule, url), evidence: 'forbidden' };
  }
  const cleaned = policy.clean(url);
  return cleaned && sameDocument('clean-param', cleaned.url, cleaned.rule, url);
}

export function sameDocument(cause: string, target: string, rule: Quoted, url: string): Verdict {
  const reason = `robots.txt says with "${rule.text}" that it is the same page as ${target}`;
  return { state: 'redirect', cause, reason, rule: citeRule(rule, url), target, evidence: 'forbidden' };
}

/** What the last good robots.txt says of a URL that no run has met. */
export function explainByRobots(url: string, area: Area, recall: Recall): Verdict | undefined {
  const policy = recallPolicy(area, recall);
  return policy && robotsVerdict(policy, url);
}

function citeRule({ line, text }: Quoted, url: string): string {
  return `${text} (${originOf(url)}/robots.txt, line ${line})`;
}
