// The preview beside the results. With no script, its links load it all the same.

import { reportOpens } from './opened.js';

/** As in results.css. */
const WIDE = matchMedia('(min-width: 1280px)');

function addPreview(pane, results) {
  const frame = Object.assign(document.createElement('iframe'), {
    name: 'preview',
    title: pane.dataset.title,
  });

  function show(link) {
    results.querySelector('.previewed')?.classList.remove('previewed');
    link.closest('.result').classList.add('previewed');
    // Following the link would give the Back button a step for each preview.
    if (frame.isConnected) frame.contentWindow.location.replace(link.href);
    else pane.append(Object.assign(frame, { src: link.href }));
  }

  function showFirst() {
    if (WIDE.matches && !frame.isConnected) show(results.querySelector('.to-preview'));
  }

  results.addEventListener('click', (event) => {
    const control = event.target.closest('a, button, summary');
    const link = event.target.closest('.result')?.querySelector('.to-preview');
    if (!link || !WIDE.matches) return;
    if (control === link) {
      event.preventDefault();
      show(link);
    } else if (!control && getSelection().isCollapsed) link.click();
  });
  WIDE.addEventListener('change', showFirst);
  showFirst();
}

const results = document.querySelector('.results');
const pane = document.querySelector('.preview');
if (results) reportOpens(results, (options) => fetch(results.dataset.opened, options));
if (pane) addPreview(pane, results);
