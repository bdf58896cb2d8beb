import { expect, onTestFinished, test, vi } from 'vitest';
import { parseHttpDate } from '../../src/core/http-date.js';

test.each([
  'Sun, 06 Nov 1994 08:49:37 GMT',
  'Sunday, 06-Nov-94 08:49:37 GMT',
  'Sun Nov  6 08:49:37 1994',
  'Sun, 06 Nov 1994 08:49:37',
  'Sun, 06 Nov 1994 11:49:37 +0300',
  '1994-11-06 08:49:37',
])('%s is the same moment in any local zone', (date) => {
  vi.stubEnv('TZ', 'Asia/Vladivostok');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(parseHttpDate(date)).toBe(Date.UTC(1994, 10, 6, 8, 49, 37));
});

test('a year of two digits never lies more than 50 years ahead, and the start of Unix time stays in the past', () => {
  const yearOf = (digits) =>
    new Date(parseHttpDate(`Monday, 01-Jan-${digits} 00:00:00 GMT`)).getUTCFullYear();
  expect(['00', '26', '49', '70', '99'].map(yearOf)).toEqual([2000, 2026, 2049, 1970, 1999]);
});

test.each(['0', '-1', 'version 2', '', undefined])('%j is no date', (value) => {
  expect(parseHttpDate(value)).toBeNaN();
});
