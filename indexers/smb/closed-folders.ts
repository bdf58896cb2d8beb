/**
 * A closed area inside a share is closed only by its path. Once its folder is renamed, the files turn up under
 * another path in a more open area. So while such a folder is missing, or is no longer the one that was
 * indexed, the more open areas of that share publish nothing new.
 */
import type { Area } from '../../config/config.js';
import { admitsMore } from '../../src/core/acl.js';
import { caselessPathOf, shareUrlOf, uncPathOf } from '../../src/core/url.js';
import type { Sink } from '../run/sink.js';
import type { SmbPool } from './pool.js';

function shareOf({ prefix }: Area): string {
  return caselessPathOf(shareUrlOf(prefix));
}

/** The areas of the config that lie on the same share as the sink's, and that one too. */
export function areasOfShare({ area, config }: Sink): Area[] {
  return config.areas.filter((other) => other.source === area.source && shareOf(other) === shareOf(area));
}

function closedAreasNear(sink: Sink): Area[] {
  const ofShare = areasOfShare(sink);
  const liesIn = (inner: Area, outer: Area) =>
    inner !== outer && caselessPathOf(inner.prefix).startsWith(caselessPathOf(outer.prefix));
  return ofShare.filter(
    (closed) =>
      closed.accessFrom === closed.prefix &&
      admitsMore(sink.area.access, closed.access) &&
      ofShare.some((outer) => liesIn(closed, outer)),
  );
}

/** Under it the catalog notes the id of the area's folder. */
function noteKeyOf({ prefix }: Area): string {
  return `closed-share-folder ${prefix}`;
}

async function troubleWith(closed: Area, sink: Sink, pool: SmbPool): Promise<string | undefined> {
  const folder = await pool.next().call('describe', sink.area.prefix, closed.prefix);
  if ('error' in folder) {
    return folder.error === 'EACCES'
      ? undefined
      : 'is missing. Put it back, or correct its path in the config';
  }
  const { catalog, tables } = sink.run;
  const key = noteKeyOf(closed);
  const recorded = tables.notes.get(key);
  if (recorded === folder.value.id) return undefined;
  if (recorded !== undefined && sink.pass.confirmed !== 'all') {
    return 'has been replaced. Put the old one back or, if it is not in the share, run "yserver index --confirm-removal"';
  }
  catalog.quickTransaction(() => tables.notes.set(key, folder.value.id));
  return undefined;
}

/** Why this area must publish nothing new, if it must not. */
export async function findDangers(sink: Sink, pool: SmbPool): Promise<string[]> {
  const problems: string[] = [];
  for (const closed of closedAreasNear(sink)) {
    const trouble = await troubleWith(closed, sink, pool);
    if (trouble === undefined) continue;
    const { file, line } = closed.location;
    problems.push(
      `Nothing new in "${sink.area.name}" is published, since the closed folder ${uncPathOf(closed.prefix)} (${file}:${line}) ${trouble}.`,
    );
  }
  return problems;
}
