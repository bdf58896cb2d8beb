// A search box for any site: <script src="https://search.example.test/widget.js"></script>
// It lives in a shadow root, and drops down in the browser's top layer, so it and the site leave each other alone.
// The server writes the imports into this file, and makes widget-data.js from the pages' messages and widget.css.

import { addSuggestions, element, withParameters } from './combobox.js';
import { reportOpens } from './opened.js';
import { MESSAGES, STYLES } from './widget-data.js';

const TIMEOUT_MS = 15_000;
/** In pixels. */
const PANEL = { leastWidth: 520, leastHeight: 200, margin: 8 };

const script = document.currentScript;
const options = script.dataset;
const language = /^ru/i.test(options.lang || document.documentElement.lang || navigator.language)
  ? 'ru'
  : 'en';
const t = MESSAGES[language];
const credentials = 'signedIn' in options ? 'include' : 'same-origin';

function serverUrl(path, parameters = {}) {
  return withParameters(new URL(path, script.src), parameters);
}

async function ask(path, parameters, signal) {
  const response = await fetch(serverUrl(path, parameters), { signal, credentials });
  return response.json();
}

/** Suggestions know no filter, so with one they offer words and no documents. */
async function suggest(text, signal) {
  const { suggestions = [] } = await ask('suggest', { text }, signal);
  return suggestions.filter(({ url }) => !(url && options.filter));
}

function marked(text, marks) {
  let position = 0;
  const pieces = marks.flatMap(([start, end]) => {
    const before = text.slice(position, start);
    position = end;
    return [before, element('mark', {}, text.slice(start, end))];
  });
  return [...pieces, text.slice(position)];
}

function resultOf(result, text) {
  const { url, snippets, missing } = result;
  const best = snippets.find(
    ({ start, marks }) => start !== undefined && (marks.length > 0 || result.semantic),
  );
  const at = best && best.start + (best.marks[0]?.[0] ?? 0);
  const target = /^https?:/.test(url) ? url : serverUrl('open', { url, text, at });
  const notes = [
    result.pinned && t.pinned,
    result.semantic && t.semantic,
    missing.length > 0 && `${t.missing} ${missing.join(', ')}`,
  ].filter(Boolean);
  return element(
    'li',
    { part: 'result' },
    element('a', { href: target + result.fragment }, ...marked(result.title, result.titleMarks)),
    element('p', { className: 'address' }, result.address),
    ...snippets.map((snippet) => element('p', {}, ...marked(snippet.text, snippet.marks))),
    ...notes.map((note) => element('p', { className: 'note' }, note)),
  );
}

const input = element('input', {
  type: 'search',
  ariaLabel: t.queryLabel,
  placeholder: options.placeholder ?? '',
  autocomplete: 'off',
  part: 'input',
});
const form = element('form', { role: 'search' }, input, element('button', { part: 'button' }, t.search));
const status = element('div', { className: 'status', role: 'status' });
const list = element('ol', {});
const more = element('button', { hidden: true }, t.showMore);
const allResults = element('a', {}, t.allResults);
const closer = element('button', { className: 'close', ariaLabel: t.close }, '×');
const answer = element('div', { className: 'answer', hidden: true }, closer, status, list);
answer.append(element('p', { className: 'actions' }, more, allResults));
const panel = element('div', { className: 'panel', popover: 'manual', part: 'panel' });
const host = element('div', { className: 'yserver-widget', lang: language });
/** The search whose results are shown. */
let shown;
let lookup;

/** Under the box and inside the window, or above the box if there is no room below. */
function placePanel() {
  const { leastWidth, leastHeight, margin } = PANEL;
  const box = form.getBoundingClientRect();
  const { clientWidth } = document.documentElement;
  const width = Math.min(Math.max(box.width, leastWidth), clientWidth - 2 * margin);
  const [above, below] = [box.top, innerHeight - box.bottom];
  const dropsDown = below >= Math.min(above, leastHeight);
  Object.assign(panel.style, {
    width: `${width}px`,
    left: `${Math.max(margin, Math.min(box.left, clientWidth - margin - width))}px`,
    top: dropsDown ? `${box.bottom + margin}px` : 'auto',
    bottom: dropsDown ? 'auto' : `${innerHeight - box.top + margin}px`,
    maxHeight: `${(dropsDown ? below : above) - 2 * margin}px`,
  });
}

function updatePanel() {
  const isOpen = !answer.hidden || !suggestions.hidden;
  if (isOpen) placePanel();
  panel.hidden = !isOpen;
  panel.togglePopover?.(isOpen);
}

function closeAnswer() {
  lookup?.abort();
  answer.hidden = true;
  updatePanel();
}

function line(...children) {
  return element('p', {}, ...children);
}

function searchButton(text, correct) {
  const button = element('button', { className: 'link' }, text);
  button.addEventListener('click', () => {
    input.value = text;
    input.focus();
    void search({ text, correct });
  });
  return button;
}

/** The same as on the search page. */
function noticesOf({ total, correction, relaxed }, typed) {
  const about = (message, text) => message.replace('{text}', () => text);
  const noun = t.resultForms[new Intl.PluralRules(language).select(total)] ?? t.resultForms.other;
  const searched = correction?.applied ? correction.text : typed;
  const notices = [
    line(total > 0 ? `${total.toLocaleString(language)} ${noun}` : about(t.nothingFound, searched)),
  ];
  if (correction && !correction.applied)
    notices.push(line(`${t.didYouMean} `, searchButton(correction.text), '?'));
  if (correction?.applied && total > 0) {
    notices.push(line(`${about(t.corrected, typed)} `, element('b', {}, searched)));
    notices.push(line(`${t.searchAsTyped} `, searchButton(typed, 'no')));
  }
  if (relaxed) notices.push(line(t.relaxed));
  return notices;
}

function showAnswer(body, asked) {
  if (body.error) {
    const { code, message } = body.error;
    return status.replaceChildren(line(t.errors[code] ?? (language === 'en' ? message : t.unavailable)));
  }
  const text = body.correction?.applied ? body.correction.text : asked.text;
  const added = body.results.map((result) => resultOf(result, text));
  status.replaceChildren(...noticesOf(body, asked.text));
  list.append(...added);
  if (asked.p) added[0]?.firstChild.focus();
  more.hidden = added.length === 0 || list.children.length >= body.total;
  shown = asked;
}

async function search(asked) {
  if (asked.text.trim() === '') return closeAnswer();
  lookup?.abort();
  const request = new AbortController();
  const timeout = setTimeout(() => request.abort('timeout'), TIMEOUT_MS);
  const parameters = { ...asked, filter: options.filter };
  lookup = request;
  if (!asked.p) {
    list.replaceChildren();
    more.hidden = true;
  }
  allResults.href = serverUrl('./', { ...parameters, p: 0 });
  answer.hidden = false;
  updatePanel();
  status.replaceChildren(line(t.searching));
  try {
    showAnswer(
      await ask(
        'search',
        { ...parameters, numdoc: options.numdoc, lang: language, opens: 'yes' },
        request.signal,
      ),
      asked,
    );
  } catch {
    const { aborted, reason } = request.signal;
    if (!aborted || reason === 'timeout') status.replaceChildren(line(t.unavailable));
  } finally {
    clearTimeout(timeout);
  }
}

/** Arrows walk from the box through the results, and Escape goes back to it. */
function navigate(event) {
  if (answer.hidden || event.isComposing) return;
  const stops = [input, ...list.querySelectorAll('a')];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
  else if (event.key === 'Escape') closer.click();
  else return;
  event.preventDefault();
}

const suggestions = addSuggestions(input, {
  label: t.suggestions,
  openLink: serverUrl('open'),
  suggest,
  onToggle: updatePanel,
  onSearch(event) {
    event.preventDefault();
    void search({ text: input.value });
  },
});

function mount() {
  // A site's policy may forbid style tags and links to us, but not a sheet that a script builds.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  const root = host.attachShadow({ mode: 'open' });
  root.adoptedStyleSheets = [sheet];
  panel.append(suggestions, answer);
  root.append(form, panel);
  if (options.target) document.querySelector(options.target).append(host);
  else if (document.body.contains(script)) script.after(host);
  else document.body.prepend(host);
  updatePanel();

  root.addEventListener('keydown', navigate, { capture: true });
  root.addEventListener('focusout', ({ relatedTarget }) => {
    if (relatedTarget && !root.contains(relatedTarget)) closeAnswer();
  });
  document.addEventListener('pointerdown', (event) => {
    if (!event.composedPath().includes(host)) closeAnswer();
  });
  for (const type of ['resize', 'scroll']) {
    addEventListener(type, () => panel.hidden || placePanel(), { capture: true, passive: true });
  }
  input.addEventListener('input', closeAnswer);
  closer.addEventListener('click', () => {
    input.focus();
    closeAnswer();
  });
  more.addEventListener('click', () => search({ ...shown, p: (shown.p ?? 0) + 1 }));
  reportOpens(list, (request) =>
    fetch(serverUrl('opened', { text: shown.text }), { ...request, credentials }),
  );
}

if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', mount);
else mount();
