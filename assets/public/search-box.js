// The page's own search box: suggestions, and "/" to reach it. The form works without any of this.

import { addSuggestions, withParameters } from './combobox.js';

function enhance(form) {
  const input = form.elements.text;

  function iconOf({ url }) {
    const icon = form.querySelector('.icon').cloneNode(true);
    const glyph = icon.firstElementChild;
    if (url) glyph.setAttribute('href', glyph.getAttribute('href').replace(/#.*/, '#document'));
    return icon;
  }

  async function suggest(text, signal) {
    const response = await fetch(withParameters(form.dataset.suggest, { text }), { signal });
    return response.ok ? (await response.json()).suggestions : [];
  }

  form.append(
    addSuggestions(input, { label: form.dataset.label, openLink: form.dataset.open, suggest, iconOf }),
  );

  document.addEventListener('keydown', (event) => {
    // In the Russian layout, that key types a full stop.
    const isSlash = event.key === '/' || event.code === 'Slash';
    const isTyping = event.target.matches('input, textarea');
    if (!isSlash || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}

const form = document.querySelector('.search-box');
if (form) enhance(form);
