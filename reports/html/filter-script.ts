/** Runs in the browser: filters the checks, and opens the one that a link points to. */
export const FILTER_SCRIPT = `
const form = document.getElementById('filters');
const checks = [...document.querySelectorAll('.check')];

function filter() {
  const choice = new FormData(form);
  const words = choice.get('text').toLowerCase().split(/\\s+/);
  for (const check of checks) {
    const text = check.textContent.toLowerCase();
    check.hidden = !(
      choice.getAll('status').includes(check.dataset.status) &&
      ['', check.dataset.level].includes(choice.get('level')) &&
      words.every((word) => text.includes(word))
    );
  }
  const shown = checks.filter((check) => !check.hidden).length;
  document.getElementById('shown').value = shown + ' of ' + checks.length + ' shown';
}

function reveal() {
  const check = checks.find(({ id }) => '#' + encodeURI(id) === location.hash);
  if (!check) return;
  form.reset();
  filter();
  check.open = true;
  check.scrollIntoView();
}

if (form) {
  form.hidden = false;
  form.addEventListener('input', filter);
  form.addEventListener('submit', (event) => event.preventDefault());
  addEventListener('hashchange', reveal);
  filter();
  reveal();
}
`;
