// One card for each finding: what happened, its stacks side by side, then what to do.

const FINDINGS_OPEN = 4;

function findingsSection() {
  if (page.findings.length === 0) return null;
  const list = el('div', { class: 'findings' });
  const foot = el('div');
  const draw = (/** @type {string} */ query) => {
    const matching = page.findings.filter(({ kind, source, site, location, fingerprint }) =>
      `${kind} ${source} ${site} ${location} ${fingerprint}`.toLowerCase().includes(query));
    const more = inBatches(list, matching, 20, (finding, index) => findingCard(finding, index < FINDINGS_OPEN));
    foot.replaceChildren(matching.length > 0 ? more : emptyNote('No finding matches.'));
  };
  draw('');
  const filter = page.findings.length > FINDINGS_OPEN && searchBox('Filter findings', draw);
  return section('findings', 'Findings', [filter], list, foot);
}

/** @type {(finding: Finding, open: boolean) => HTMLElement} */
function findingCard(finding, open) {
  const { kind, headline } = finding;
  const misuse = kind !== 'leak' && kind !== 'growth';
  const repeats = misuse && finding.occurrences > 1
    && `In all ${count(finding.occurrences, 'time')}, on ${exactly(finding.amount, finding.estimated)}.`;
  const variants = el('div', { class: finding.variants.every(({ steps }) => steps.length === 1) ? 'abreast' : '' });
  const card = el('details', { class: 'card finding' },
    el('summary', {},
      badge(kind, 'bad'),
      el('div', { class: 'what' }, el('h3', {}, headline), frameView(finding.location)),
      sourceLabel(finding.source)),
    el('div', { class: 'finding-body' },
      repeats && el('p', {}, repeats),
      variants,
      inBatches(variants, finding.variants, 3, (variant, index) => variantView(finding, variant, index)),
      el('div', { class: 'advice' },
        el('p', {}, finding.advice.join(' ')),
        el('code', { class: 'muted', title: 'The fingerprint, which is the same in every run' }, finding.fingerprint))));
  card.open = open;
  return card;
}

/** @type {(finding: Finding, variant: Variant, index: number) => HTMLElement} */
function variantView(finding, { amount, test, steps, example }, index) {
  const stacks = steps.map(({ verb, thread, via, frames }) =>
    stackView([el('b', {}, verb), thread && ` by “${thread}”`], frames, via));
  return el('div', { class: 'variant' },
    finding.variants.length > 1
      && el('p', { class: 'variant-head' }, `Path ${index + 1} of ${digits(finding.variants.length)}: ${amount}`),
    test && el('p', {}, 'In test ', el('code', {}, test)),
    el('div', { class: 'stacks' }, stacks),
    example.history.length > 0 && el('div', { class: 'stack history' },
      el('h4', {}, 'History, oldest first'),
      el('ol', {}, example.history.map((step) => el('li', {}, el('code', {}, step))))),
    memoryView(finding.kind, example));
}
