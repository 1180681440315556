// Light and dark. The page follows the system until the button is pressed, and remembers that.

const SYSTEM_IS_DARK = matchMedia('(prefers-color-scheme: dark)');
const SOURCE_COLOURS = 10;
const THEME_KEY = 'memwake-theme';

/**
 * Stores a choice if there is one, and returns the latest. A sandboxed page has no storage.
 * @param {string} [choice]
 */
function chosenTheme(choice) {
  try {
    if (choice) localStorage.setItem(THEME_KEY, choice);
    return localStorage.getItem(THEME_KEY);
  } catch {
    return choice;
  }
}

/** @param {string | null} [chosen] */
function setTheme(chosen) {
  document.documentElement.dataset.theme = chosen ?? (SYSTEM_IS_DARK.matches ? 'dark' : 'light');
  document.dispatchEvent(new Event('themechange'));
}

function themeButton() {
  const isDark = () => document.documentElement.dataset.theme === 'dark';
  const toggle = button(null, () => setTheme(chosenTheme(isDark() ? 'light' : 'dark')));
  toggle.id = 'theme';
  document.addEventListener('themechange', () => {
    toggle.textContent = isDark() ? 'Light theme' : 'Dark theme';
  });
  SYSTEM_IS_DARK.addEventListener('change', () => setTheme(chosenTheme()));
  setTheme(chosenTheme());
  return toggle;
}

/** @param {string} variable */
function themeColour(variable) {
  return getComputedStyle(document.documentElement).getPropertyValue(variable).trim();
}

/**
 * The variable that holds a source's colour, which is the same all over the page.
 * @param {string} source
 */
function sourceColour(source) {
  const index = Object.keys(page.timeline.bytesBySource).indexOf(source);
  return index < 0 ? '--unmeasured' : `--source-${index % SOURCE_COLOURS}`;
}

/** @type {(name: string, colour?: string) => HTMLElement} */
function sourceLabel(name, colour = sourceColour(name)) {
  const label = el('span', { class: 'source' }, name);
  label.style.setProperty('--colour', `var(${colour})`);
  return label;
}
