/**
 * When each area's `Access` was really written. Only an edit that is later than a document's ACL may open
 * it, and the time of the config's file cannot tell: a copy, a checkout or an edit of another key renews it.
 * So every process notes the config that it works by, and an `Access` counts as no newer than
 *
 * - the first sight of the config's very text, by any process of the index;
 * - the last change of that `Access` in the file at this path on this machine.
 *
 * And a text that is older than one which a run has followed opens nothing at all.
 *
 * @example const judge = new AclJudge(await withAccessDates(config));
 */
import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../config/config.js';
import type { AccessConfig } from '../core/acl.js';
import { copyList, openList, withList } from './list-store.js';
import type { ListKind, StoredList } from './lists.js';

export type HistoryConfig = Pick<
  Config,
  'file' | 'digest' | 'editedAt' | 'areas' | 'indexDir' | 'openSearch'
>;

type ConfigVersion = Pick<Config, 'digest' | 'editedAt'>;

export interface Sight extends ConfigVersion {
  /** A run has followed this config. */
  readonly isFollowed?: true;
}

export const CONFIG_TEXTS: ListKind<Sight> = {
  name: 'configs',
  subject: 'earlier configs',
  keyOf: ({ digest, editedAt, isFollowed }) => `${digest} ${editedAt} ${isFollowed}`,
};

interface AccessSetting {
  readonly file: string;
  readonly prefix: string;
  readonly setting: string;
  readonly editedAt: number;
}

/** It stays on the machine with either engine. */
const LOCAL_ACCESS: ListKind<AccessSetting> = {
  name: 'access-edits',
  subject: 'edits of Access',
  keyOf: ({ file, prefix }) => `${prefix} ${file}`,
};

/** A process that may only read the index still obeys what others have noted. */
function ignoreFailure(): void {}

function earlierSightsOf({ digest, editedAt }: ConfigVersion, sights: readonly Sight[]): Sight[] {
  return sights.filter((sight) => sight.digest === digest && sight.editedAt <= editedAt);
}

/** When the config's text was first seen, and whether the last run has followed a later one. */
export function ageAmong(sights: readonly Sight[], config: ConfigVersion) {
  const earlier = earlierSightsOf(config, sights);
  const firstSight = Math.min(config.editedAt, ...earlier.map((sight) => sight.editedAt));
  const [latest] = sights.filter(({ isFollowed }) => isFollowed).sort((a, b) => b.editedAt - a.editedAt);
  const isOutdated = latest !== undefined && latest.digest !== config.digest && latest.editedAt > firstSight;
  return { firstSight, isOutdated };
}

/** Notes the config if it is new, and gives its age. */
export function ageOf(config: HistoryConfig, options?: { isPatient: boolean }) {
  const { digest, editedAt, indexDir, openSearch } = config;
  const look = async (list: StoredList<Sight>) => {
    const sights = await list.read();
    if (earlierSightsOf(config, sights).length === 0 && (openSearch || existsSync(indexDir)))
      await list.append([{ digest, editedAt }]).catch(ignoreFailure);
    return ageAmong(sights, config);
  };
  return withList(CONFIG_TEXTS, config, look, options);
}

/** A run calls it before it writes by this config. */
export async function noteFollowed(config: HistoryConfig): Promise<void> {
  const sight: Sight = { digest: config.digest, editedAt: config.editedAt, isFollowed: true };
  const note = async (list: StoredList<Sight>) => {
    if (!(await list.read()).some((known) => isDeepStrictEqual(known, sight))) await list.append([sight]);
  };
  await Promise.all([withList(CONFIG_TEXTS, config, note, { isPatient: true }), lastChangesIn(config)]);
}

/** A restored index must know the earlier configs too. */
export async function copyConfigHistory(config: HistoryConfig, folder: string): Promise<void> {
  await copyList(CONFIG_TEXTS, config, folder);
  await copyList(LOCAL_ACCESS, { indexDir: config.indexDir }, folder);
}

/** By the prefix of each area, since when this file has given it its present `Access`. */
async function lastChangesIn({
  file,
  editedAt,
  areas,
  indexDir,
}: HistoryConfig): Promise<Map<string, number>> {
  const list = await openList(LOCAL_ACCESS, { indexDir });
  const noted = new Map((await list.read()).map((entry) => [LOCAL_ACCESS.keyOf(entry), entry]));
  const dates = new Map<string, number>();
  const changes = areas.flatMap(({ prefix, access, accessFrom }) => {
    const setting = JSON.stringify([accessFrom, access === 'Everyone' ? access : access.toSorted()]);
    const entry = { file, prefix, setting, editedAt };
    const last = noted.get(LOCAL_ACCESS.keyOf(entry));
    const isUnchanged = last?.setting === setting;
    dates.set(prefix, isUnchanged ? Math.min(last.editedAt, editedAt) : editedAt);
    // A process may hold a config that is older than the file.
    return isUnchanged || (last && last.editedAt > editedAt) ? [] : entry;
  });
  if (changes.length > 0 && existsSync(indexDir)) await list.append(changes).catch(ignoreFailure);
  return dates;
}

/** Notes the config, and gives it with the time of each area's `Access`. */
export async function withAccessDates<Dated extends HistoryConfig>(
  config: Dated,
): Promise<Dated & AccessConfig> {
  const [{ firstSight, isOutdated }, lastChanges] = await Promise.all([ageOf(config), lastChangesIn(config)]);
  const dates = [...lastChanges].map(
    ([prefix, changedAt]) => [prefix, Math.min(changedAt, firstSight)] as const,
  );
  return { ...config, accessDates: isOutdated ? undefined : new Map(dates) };
}
