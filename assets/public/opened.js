/** Tells the server that a result of a search was opened, but not which. Links that refine the search do not count. */
export function reportOpens(results, report) {
  for (const type of ['click', 'auxclick']) {
    results.addEventListener(type, (event) => {
      if (event.button < 2 && event.target.closest('a:not(.refine)')) {
        report({ method: 'POST', keepalive: true }).catch(() => {});
      }
    });
  }
}
