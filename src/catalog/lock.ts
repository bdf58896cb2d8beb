import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { YserverError } from '../core/errors.js';
import { Database, explainSqliteError, isSqliteError, OWNER_ONLY_FILE } from './database.js';

const LOCK_FILE = 'yserver.lock';
const HOLDER_FILE = 'yserver.lock-holder';
const WANTED_FILE = 'yserver.lock-wanted';
/** A writer that waits asks again several times within this. */
const WANTED_MILLISECONDS = 1500;
const TAKE_LOCK = 'PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE';
const GIVES_WAY = ', for pushed documents';
/** Long enough for a writer that has just taken the lock to say who it is. */
const WAIT_MILLISECONDS = 200;

export interface WriterLock {
  release(): void;
}

/**
 * Takes the one writer's lock, or throws an error that names its holder. The lock is an open transaction
 * on an empty database, so the operating system frees it when its process dies.
 */
export function takeWriterLock(indexDir: string, givesWay = false): WriterLock {
  const lock = new Database(join(indexDir, LOCK_FILE), { busyMilliseconds: WAIT_MILLISECONDS });
  try {
    lock.exec(TAKE_LOCK);
    const holder = `process ${process.pid} on ${hostname()}, since ${new Date().toISOString()}`;
    leaveNote(join(indexDir, HOLDER_FILE), holder + (givesWay ? GIVES_WAY : ''));
    return { release: () => lock.close() };
  } catch (error) {
    lock.close();
    if (!isSqliteError(error, 'busy')) throw explainSqliteError(error, lock.file);
    const message = `Another indexer holds the lock on ${indexDir}: ${readHolder(indexDir)}.`;
    throw new YserverError('failure', 'index-locked', message);
  }
}

/** Only taking the lock can tell. A writer that comes at that moment waits it out. */
export function isLockHeld(indexDir: string): boolean {
  const file = join(indexDir, LOCK_FILE);
  if (!existsSync(file)) return false;
  const lock = new Database(file, { busyMilliseconds: 0 });
  try {
    lock.exec(TAKE_LOCK);
    return false;
  } catch (error) {
    return isSqliteError(error, 'busy');
  } finally {
    lock.close();
  }
}

/** Whether the holder of the lock frees it soon after `askForLock`. */
export function holderGivesWay(indexDir: string): boolean {
  return readHolder(indexDir).endsWith(GIVES_WAY);
}

export function askForLock(indexDir: string): void {
  leaveNote(join(indexDir, WANTED_FILE), `${process.pid}`);
}

export function isLockWanted(indexDir: string): boolean {
  const askedAt = statSync(join(indexDir, WANTED_FILE), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Math.abs(Date.now() - askedAt) < WANTED_MILLISECONDS;
}

function leaveNote(file: string, text: string): void {
  try {
    writeFileSync(file, text, { mode: OWNER_ONLY_FILE });
  } catch {
    // The lock works without its notes, and a run on a full disk may be the one that frees it.
  }
}

function readHolder(indexDir: string): string {
  const file = join(indexDir, HOLDER_FILE);
  return (existsSync(file) && readFileSync(file, 'utf8')) || 'an unknown process';
}
