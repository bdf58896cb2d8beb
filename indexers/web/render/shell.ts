/**
 * Tells a shell, a page whose text comes from its scripts, from a page that merely has scripts. It looks only at
 * pages with little text, so that an ordinary site pays nothing and starts no browser.
 */

/** Besides its empty place, a shell may hold a menu and a footer. */
const MAX_SHELL_TEXT = 2000;
const MAX_PLACEHOLDER_TEXT = 300;
const SCRIPT = /<script\b(?![^<>]{0,200}\btype=["']?(?:application\/(?:ld\+)?json|text\/template))/i;
const WAITING = String.raw`(?:loading|please wait|загрузка|подождите)[\s.…]{0,5}`;
const PLACEHOLDER = new RegExp(
  `^${WAITING}$|(?:enable|requires?|без|включите|включить) javascript|javascript enabled`,
  'imu',
);
/** An element with nothing in it but a spinner or a word about waiting. */
const EMPTY_ELEMENT = new RegExp(
  String.raw`<(div|main|section|article|ul|tbody|[a-z]+-[a-z-]+)\b([^<>]{0,300})>\s{0,200}(?:<[^<>/]{1,200}>\s{0,50}){0,2}(?:${WAITING})?(?:</\w+>\s{0,50}){0,2}?</\1>`,
  'giu',
);
const ID = /\bid=["']?([\w-]+)/i;
/** Where frameworks put their applications. */
const MOUNT_POINT =
  /^(?:main|app|root|__next|__nuxt|___gatsby|svelte|q-app|application|[\w-]*-(?:app|root)|app-[\w-]+)$/i;
const FILLED_BY_SCRIPT = /^(?:content|main|page|view|container|list|results?)$/i;
const TEMPLATE = /\{\{[^{}]{1,80}\}\}/;
const FRAMEWORK_ATTRIBUTE = /\s(?:ng-app|v-(?:for|if|cloak)|x-data)\b/;
const SHOWS_MEDIA = /<(?:img|frame|iframe|embed|object|video|form)\b/i;

/** `text` is what the page gives as it is. `readHtml` is called only if that is little. */
export function isShell(text: string, readHtml: () => string): boolean {
  if (text.length > MAX_SHELL_TEXT) return false;
  const html = readHtml();
  if (!SCRIPT.test(html)) return false;
  if (text === '' && !SHOWS_MEDIA.test(html)) return true;
  if (TEMPLATE.test(text) && FRAMEWORK_ATTRIBUTE.test(html)) return true;
  const isShort = text.length <= MAX_PLACEHOLDER_TEXT;
  if (isShort && PLACEHOLDER.test(text)) return true;

  for (const [, tag, attributes] of html.matchAll(EMPTY_ELEMENT)) {
    const id = ID.exec(attributes)?.[1] ?? '';
    if (MOUNT_POINT.test(tag) || MOUNT_POINT.test(id)) return true;
    const isNamedByScript =
      id !== '' && [`Id('${id}')`, `Id("${id}")`, `'#${id}'`].some((call) => html.includes(call));
    if (
      isShort &&
      (FILLED_BY_SCRIPT.test(id) ||
        (isNamedByScript && /fetch\(|ajax|XMLHttp|\.(?:load|get\w{0,4})\(/.test(html)))
    )
      return true;
  }
  return false;
}
