export interface SnapshotOptions {
  /** A parameter of routes that only names a place in the page. */
  readonly anchorParameter?: string;
  /** The element that names the page better than its title does. */
  readonly titleSelector?: string;
  /** If the scripts leave this title as it is, all pages share it, and a page's heading is put before it. */
  readonly shellTitle?: string;
}

/** What the script in a page answers, once the page has been still for a moment. */
export interface PageState {
  readonly html: string;
  readonly textLength: number;
  /** It has no text, or says that it is still loading. */
  readonly isBlank: boolean;
}

export const SNAPSHOT = '__yserverSnapshot';
export const FREEZE = '__yserverFreeze';

/**
 * Runs in every page before the page's own scripts. It watches for changes and for short timers, so that a
 * page is read as soon as it is done, with no fixed wait.
 */
export const PAGE_SCRIPT = String.raw`(() => {
  const STILL_MS = 40;
  const SHORT_TIMER_MS = 1500;
  // A clock or a carousel never rests.
  const PATIENCE_MS = 2000;
  const MAX_TIMER_CHAIN = 3;
  const { setTimeout: later, clearTimeout: cancel } = window;

  const shortTimers = new Set();
  let chain = 0;
  window.setTimeout = (action, delay, ...rest) => {
    if (typeof action !== 'function' || delay > SHORT_TIMER_MS) return later(action, delay, ...rest);
    const depth = chain + 1;
    const timer = later(() => {
      shortTimers.delete(timer);
      chain = depth;
      try { action.apply(window, rest); } finally { chain = 0; }
    }, delay);
    if (depth <= MAX_TIMER_CHAIN) shortTimers.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => { shortTimers.delete(timer); cancel(timer); };
  window.open = () => null;

  let changedAt = 0;
  const observer = new MutationObserver(() => { changedAt = performance.now(); });
  const watch = (root) => observer.observe(root, { childList: true, characterData: true, subtree: true });
  watch(document);

  const shadowRoots = new Map();
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    shadowRoots.set(this, root);
    watch(root);
    return root;
  };

  // A copy as a reader sees it: shadow trees in place of their hosts' children, and slots filled.
  function flatten(node, inert) {
    const copy = inert.importNode(node, false);
    const assigned = node.assignedNodes?.() ?? [];
    const children = assigned.length > 0 ? assigned : (shadowRoots.get(node) ?? node).childNodes;
    for (const child of children) copy.appendChild(flatten(child, inert));
    return copy;
  }

  function take({ anchorParameter, titleSelector, shellTitle }) {
    const inert = document.implementation.createHTMLDocument('');
    const { documentElement } = document;
    const root = shadowRoots.size > 0 ? flatten(documentElement, inert) : inert.importNode(documentElement, true);
    for (const unseen of root.querySelectorAll('script, style, noscript')) unseen.remove();
    for (const link of root.querySelectorAll('a[href^="#/"], a[href^="#!"]')) {
      const [route, query] = link.getAttribute('href').split('?');
      const parameters = (query?.split('&') ?? []).filter((pair) => pair.split('=')[0] !== anchorParameter);
      link.setAttribute('href', location.href.split('#')[0] + route + (parameters.length ? '?' + parameters.join('&') : ''));
    }
    const textOf = (selector) => root.querySelector(selector)?.textContent.trim();
    const heading = textOf('main h1') || textOf('h1');
    const isShared = heading && document.title === shellTitle && heading !== shellTitle;
    const title = inert.createElement('title');
    title.textContent = (titleSelector && textOf(titleSelector)) || (isShared ? [heading, shellTitle].filter(Boolean).join(' — ') : document.title);
    root.prepend(title);
    // A router may have changed the address that relative links start from.
    const base = inert.createElement('base');
    base.setAttribute('href', document.baseURI);
    root.prepend(base);
    const text = (root.querySelector('body')?.textContent ?? '').replace(/\s+/g, ' ').trim();
    const isBlank = text.length < 300 && /^$|(?:loading|загрузка)(?:\W*$|\s*(?:\.\.\.|…))/i.test(text);
    return { html: root.outerHTML, textLength: text.length, isBlank };
  }

  let firstAskedAt;
  window.${SNAPSHOT} = async (options) => {
    const askedAt = performance.now();
    firstAskedAt ??= askedAt;
    const isBusy = () => shortTimers.size > 0 || performance.now() - changedAt < STILL_MS;
    do await new Promise((resolve) => later(resolve, STILL_MS));
    while (document.readyState === 'loading' || (isBusy() && performance.now() - firstAskedAt < PATIENCE_MS));
    return take(options);
  };

  // The tab is used again. Under another address, the next route of the same page loads afresh.
  window.${FREEZE} = () => {
    for (let timer = later(() => {}); timer > 0; timer--) cancel(timer);
    window.requestAnimationFrame = () => 0;
    History.prototype.replaceState.call(history, null, '', location.origin + '/?yserver-has-left');
  };
})()`;
