// Keeps the counts and the progress of a run up to date, and loads the page anew when the run has ended.

const EVERY_MS = 1000;
/** Counting a large catalog takes a while, and the server should spend only a part of its time on it. */
const REST_PER_WORK = 4;

const run = document.querySelector('[data-progress]');

/** Only what has changed is replaced, so buttons keep the focus. */
function show(html) {
  const fresh = new DOMParser().parseFromString(html, 'text/html');
  for (const part of fresh.querySelectorAll('[data-live]')) {
    const shown = document.getElementById(part.id);
    if (shown && shown.innerHTML !== part.innerHTML) shown.innerHTML = part.innerHTML;
  }
}

async function refresh() {
  const askedAt = performance.now();
  const response = await fetch(run.dataset.progress).catch(() => undefined);
  const isDown = !response || response.status >= 500;
  run.closest('main').classList.toggle('down', isDown);
  if (response?.status === 200) show(await response.text().catch(() => ''));
  else if (!isDown) return location.reload();
  setTimeout(refresh, isDown ? EVERY_MS : Math.max(EVERY_MS, REST_PER_WORK * (performance.now() - askedAt)));
}

if (run) setTimeout(refresh, EVERY_MS);
