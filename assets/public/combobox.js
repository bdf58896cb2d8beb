// Suggestions under a search box, as the ARIA combobox pattern has them. The page and the widget share this.

const PAUSE_MS = 60;
const MIN_LETTERS = 2;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function withParameters(link, parameters) {
  const url = new URL(link, location.href);
  for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);
  return url;
}

/**
 * Returns the list, for the caller to place. `suggest(text, signal)` gives the suggestions. When the form
 * is sent, one that names a document is opened through the route `openLink`; any other text goes to `onSearch`.
 */
export function addSuggestions(input, { label, openLink, suggest, iconOf, onToggle, onSearch }) {
  const list = element('ul', {
    id: 'suggestions',
    className: 'suggestions',
    role: 'listbox',
    ariaLabel: label,
  });
  let suggestions = [];
  let selected = -1;
  let typed = input.value;
  let pause;
  let lookup;

  function optionOf(suggestion, index) {
    const properties = {
      id: `suggestion-${index}`,
      role: 'option',
      className: suggestion.url ? 'title' : '',
    };
    const option = element(
      'li',
      properties,
      iconOf?.(suggestion) ?? '',
      element('span', {}, suggestion.text),
    );
    option.addEventListener('click', () => {
      select(index);
      input.form.requestSubmit();
    });
    return option;
  }

  function highlight(index) {
    selected = index;
    for (const [place, option] of [...list.children].entries()) option.ariaSelected = String(place === index);
    if (index < 0) return input.removeAttribute('aria-activedescendant');
    input.setAttribute('aria-activedescendant', list.children[index].id);
    list.children[index].scrollIntoView({ block: 'nearest' });
  }

  function show(found) {
    suggestions = found;
    list.replaceChildren(...found.map(optionOf));
    list.hidden = found.length === 0;
    input.ariaExpanded = String(!list.hidden);
    highlight(-1);
    onToggle?.();
  }

  function cancelLookup() {
    clearTimeout(pause);
    lookup?.abort();
  }

  function close() {
    cancelLookup();
    show([]);
  }

  /** -1 goes back to what was typed. */
  function select(index) {
    cancelLookup();
    highlight(index);
    input.value = suggestions[index]?.text ?? typed;
  }

  async function lookUp() {
    lookup = new AbortController();
    const { signal } = lookup;
    // If the server is away, the form still works.
    const found = await suggest(typed, signal).catch(() => []);
    if (!signal.aborted) show(found);
  }

  /** What is in the box is now the person's own text, and no longer the choice that put it there. */
  function edit() {
    cancelLookup();
    highlight(-1);
    typed = input.value;
    if (typed.trim().length < MIN_LETTERS) show([]);
    else pause = setTimeout(lookUp, PAUSE_MS);
  }

  function press(event) {
    const { key } = event;
    if (event.isComposing || event.defaultPrevented) return;
    if (list.hidden) {
      if (key === 'ArrowDown') edit();
      else if (key === 'Escape') cancelLookup();
      return;
    }
    if (key === 'ArrowDown') select(selected + 1 < suggestions.length ? selected + 1 : -1);
    else if (key === 'ArrowUp') select(selected < 0 ? suggestions.length - 1 : selected - 1);
    else if (key === 'Escape') {
      select(-1);
      close();
    } else {
      if (selected >= 0 && ['ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(key)) edit();
      return;
    }
    event.preventDefault();
  }

  input.role = 'combobox';
  input.ariaAutoComplete = 'list';
  input.ariaExpanded = 'false';
  input.setAttribute('aria-controls', list.id);
  input.addEventListener('blur', close);
  input.addEventListener('input', edit);
  input.addEventListener('keydown', press);
  input.form.addEventListener('submit', (event) => {
    const { url, text: heading } = suggestions[selected] ?? {};
    close();
    if (!url) return onSearch?.(event);
    event.preventDefault();
    location.assign(withParameters(openLink, { url, heading, text: typed }));
  });
  list.hidden = true;
  // A click must not take the focus from the box, which would close the list first.
  list.addEventListener('mousedown', (event) => event.preventDefault());
  return list;
}
