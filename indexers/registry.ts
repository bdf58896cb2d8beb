import type { Area } from '../config/config.js';
import { folderSource } from './files/folder-source.js';
import { pushSource } from './push/push-source.js';
import { moduleSource } from './records/module-source.js';
import { sqlSource } from './records/sql-source.js';
import { smbSource } from './smb/smb-source.js';
import type { SourceType } from './source.js';
import { webSource } from './web/web-source.js';

/** An area belongs to the first source that finds its keys there. */
export const SOURCES: SourceType[] = [
  folderSource,
  // It comes after folders, because `HttpPrefix` may also give a folder its URLs.
  webSource,
  sqlSource,
  pushSource,
  moduleSource,
  smbSource,
];

export function sourceOf({ source: name }: Pick<Area, 'source'>): SourceType {
  const source = SOURCES.find((candidate) => candidate.name === name);
  if (!source) throw new Error(`There is no source named ${name}.`);
  return source;
}
