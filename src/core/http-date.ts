/** `Date.parse` would also make a date of `0` or `-1`, which servers send for "never". */
const TIME_OF_DAY = /\d:\d\d:\d\d/;
/** Such as the old `asctime` form, `Sun Nov  6 08:49:37 1994`. RFC 9110 takes it for UTC. */
const ENDS_WITHOUT_ZONE = / \d\d:\d\d:\d\d(?: \d{4})?$/;

/** A date in an HTTP header, in milliseconds since 1970; NaN if there is none. */
export function parseHttpDate(value = ''): number {
  if (!TIME_OF_DAY.test(value)) return Number.NaN;
  return Date.parse(ENDS_WITHOUT_ZONE.test(value) ? `${value} GMT` : value);
}
