// Light and dark. The page follows the system until the button is pressed.

const SYSTEM_IS_DARK = matchMedia('(prefers-color-scheme: dark)');
const SOURCE_COLOURS = 8;

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  document.dispatchEvent(new Event('themechange'));
}

function themeButton() {
  const isDark = () => document.documentElement.dataset.theme === 'dark';
  const toggle = button(null, () => setTheme(!isDark()));
  toggle.id = 'theme';
  document.addEventListener('themechange', () => {
    toggle.textContent = isDark() ? 'Light theme' : 'Dark theme';
  });
  SYSTEM_IS_DARK.addEventListener('change', () => setTheme(SYSTEM_IS_DARK.matches));
  setTheme(SYSTEM_IS_DARK.matches);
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
  const index = Math.max(0, page.sources.findIndex((series) => series.source === source));
  return `--source-${index % SOURCE_COLOURS}`;
}

/** @type {(name: string, colour?: string) => HTMLElement} */
function sourceLabel(name, colour = sourceColour(name)) {
  const label = el('span', { class: 'source' }, name);
  label.style.setProperty('--colour', `var(${colour})`);
  return label;
}
