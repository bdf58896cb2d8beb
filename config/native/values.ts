import { posix, win32 } from 'node:path';
import { escapeReferences } from '../environment.js';
import type { ConfigDirective } from './section.js';
import type { Translation } from './translation.js';

/** Settings under the names that `server.config.yml` has for them. */
export type Written = Record<string, unknown>;

/** The settings that have a value, or undefined if none has. */
export function compact<Settings extends object>(settings: Settings): Settings | undefined {
  const hasValue = (value: unknown) =>
    typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : value !== undefined;
  const entries = Object.entries(settings).filter(([, value]) => hasValue(value));
  return entries.length > 0 ? (Object.fromEntries(entries) as Settings) : undefined;
}

export function textOf(directive: ConfigDirective | undefined): string | undefined {
  return directive && escapeReferences(directive.value);
}

export function numberOf(
  directive: ConfigDirective | undefined,
  translation: Translation,
): number | undefined {
  if (!directive) return undefined;
  if (/^\d+(\.\d+)?$/.test(directive.value)) return Number(directive.value);
  translation.note(directive, `${directive.name} is left out, because it is not a number`);
  return undefined;
}

/** The original took `www.example.com` for a URL, and paths relative to `DefaultHttpPrefix`. */
export function urlOf(written: string, base?: string): string {
  if (written.includes('://')) return written;
  if (!base) return `http://${written}`;
  return `${urlOf(base).replace(/\/$/, '')}/${written.replace(/^\//, '')}`;
}

function isOnWindows(path: string): boolean {
  return /^([a-z]:|\\\\)/i.test(path);
}

/** A relative path is joined to `WorkDir`, and gets slashes that work on any system. */
export function pathOf(
  directive: ConfigDirective | undefined,
  workDir: ConfigDirective | undefined,
  translation: Translation,
) {
  if (!directive) return undefined;
  const [written, base] = [directive, workDir].map((part) => textOf(part)?.replace(/^"(.*)"$/, '$1') ?? '');
  const parts = win32.isAbsolute(written) || !base ? [written] : [base, written];
  if (!isOnWindows(parts[0])) return posix.join(...parts.map((part) => part.replaceAll('\\', '/')));
  if (process.platform !== 'win32') {
    translation.note(
      directive,
      `${directive.name} is a Windows path: change it to where the folder is on this machine`,
    );
  }
  return win32.join(...parts);
}
