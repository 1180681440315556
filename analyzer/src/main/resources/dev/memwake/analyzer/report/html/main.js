// Puts the page together.

/** @type {Page} */
const page = JSON.parse(document.getElementById('data')?.textContent ?? '');

const themeToggle = themeButton();
const sites = allSites();
const sections = [
  findingsSection(),
  baselineSection(),
  suppressionsSection(),
  timelineSection(),
  flameSection(),
  sitesSection(sites),
  blocksSection(sites),
].flatMap((part) => part ?? []);

document.body.append(
  el('header', {},
    el('div', { class: 'bar' },
      el('a', { class: 'brand', href: '#summary' }, 'Memwake'),
      el('nav', { 'aria-label': 'Sections' }, sections.map((part) =>
        el('a', { href: `#${part.id}` }, part.querySelector('h2')?.textContent ?? null))),
      themeToggle)),
  el('main', {}, summarySection(), sections));
