// Steps through the matches of a stored text without loading it again. A link to a match on another page is followed.

function enhance(stepper) {
  const marks = document.querySelectorAll('.stored mark');
  const places = [...document.querySelectorAll('.stored .place')];
  const original = document.querySelector('.original');
  const [previous, next] = stepper.querySelectorAll('a');
  const count = Number(stepper.dataset.count);
  const first = Number(stepper.dataset.first);

  function pointAt(link, number) {
    const url = new URL(link.href);
    url.searchParams.set('match', number);
    link.href = url;
  }

  function show(mark, number) {
    document.querySelector('mark.current')?.classList.remove('current');
    mark.classList.add('current');
    mark.scrollIntoView({ block: 'center', inline: 'nearest' });
    stepper.firstElementChild.textContent = stepper.dataset.label.replace('{number}', number);
    pointAt(previous, number > 1 ? number - 1 : count);
    pointAt(next, (number % count) + 1);
    const place = places.findLast(
      (label) => label.compareDocumentPosition(mark) & Node.DOCUMENT_POSITION_FOLLOWING,
    );
    if (original && place?.dataset.fragment) original.hash = place.dataset.fragment;
  }

  for (const link of [previous, next]) {
    link.addEventListener('click', (event) => {
      const number = Number(new URL(link.href).searchParams.get('match'));
      const mark = marks[number - first];
      if (!mark || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      history.replaceState(null, '', link.href);
      show(mark, number);
    });
  }
}

const stepper = document.querySelector('.matches');
if (stepper) enhance(stepper);
