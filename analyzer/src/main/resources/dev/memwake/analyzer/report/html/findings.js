// One card for each finding: what happened, its stacks side by side, then what to do.

const FINDINGS_OPEN = 4;
const KINDS_OF_TOO_MUCH = ['out-of-memory', 'leak', 'growth'];

function findingsSection() {
  if (page.findings.length === 0) return null;
  const list = el('div', { class: 'findings' });
  const foot = el('div');
  const draw = (/** @type {string} */ query) => {
    const matching = page.findings.filter((finding) => !query || hasEveryWord(query, findingText(finding)));
    const more = inBatches(list, matching, 20, (finding, index) => findingCard(finding, index < FINDINGS_OPEN));
    foot.replaceChildren(matching.length > 0 ? more : emptyNote('No finding matches.'));
  };
  draw('');
  const filter = page.findings.length > 1 && searchBox('Filter findings', draw);
  return section('findings', 'Findings', [filter], list, foot);
}

/**
 * What the filter reads.
 * @param {Finding} finding
 */
function findingText({ kind, source, site, message, fingerprint, variants }) {
  const details = variants.flatMap(({ test, type, heldBy, steps }) => [
    test,
    type,
    ...heldBy ?? [],
    ...steps.flatMap((step) => [step.traceBy, ...[...step.traceThrough, ...step.traceAt].map(searchText)]),
  ]);
  return [kind, source, site, message, fingerprint, ...details].join(' ');
}

/** @type {(finding: Finding, open: boolean) => HTMLElement} */
function findingCard(finding, open) {
  const { kind, fingerprint } = finding;
  const change = page.baseline?.findings.find((row) => row.fingerprint === fingerprint && row.site === finding.site)?.change;
  const narrow = finding.variants.every(({ steps, heldBy }) => steps.length === 1 && !heldBy);
  const variants = el('div', { class: narrow ? 'abreast' : '' });
  const card = el('details', { class: 'card finding' },
    el('summary', {},
      badge(kind, 'bad'),
      change ? badge(change, 'warn') : null,
      el('div', { class: 'what' }, el('h3', {}, finding.message), frameView(finding.location)),
      sourceLabel(finding.source)),
    el('div', { class: 'finding-body' },
      findingFacts(finding),
      variants,
      inBatches(variants, finding.variants, 3, (variant, index) => variantView(finding, variant, index)),
      el('div', { class: 'advice' },
        el('p', {}, finding.advice.join(' ')),
        el('code', { class: 'muted', title: 'The fingerprint, which is the same in every run' }, fingerprint))));
  card.open = open;
  return card;
}

/** @type {(finding: Finding) => Child[]} */
function findingFacts(finding) {
  const { kind, lines, occurrences, estimated } = finding;
  const ages = finding.growth?.ages ?? null;
  return [
    !KINDS_OF_TOO_MUCH.includes(kind) && occurrences > 1
      && el('p', {}, `In all ${count(occurrences, 'time')}, on ${exactly(finding, estimated)}.`),
    kind !== 'out-of-memory' && lines.length > 1
      && el('ul', { class: 'lines' }, lines.map((line) => el('li', {}, `${exactly(line, estimated)} from `, frameView(line.location)))),
    ages && el('p', {}, `The youngest block is ${time(ages.youngestSeconds)} old, `
      + `the median ${time(ages.medianSeconds)} and the oldest ${time(ages.oldestSeconds)}.`),
  ];
}

/** @type {(finding: Finding, variant: Variant, index: number) => HTMLElement} */
function variantView({ kind, variants, estimated }, variant, index) {
  const { test, steps, heldBy, history, cause } = variant;
  const stacks = steps.map(({ verb, traceBy, traceAt, traceThrough }) =>
    stackView([el('b', {}, verb), traceBy && ` by “${traceBy}”`], traceAt, traceThrough));
  // Paths may differ only in that one's holder is not known.
  const withHolder = variants.some((any) => any.heldBy);
  return el('div', { class: 'variant' },
    (variants.length > 1 || kind === 'out-of-memory') && el('p', { class: 'variant-head' },
      `Path ${index + 1} of ${digits(variants.length)}: ${exactly(variant, estimated)} `,
      variants.some((other) => other.cause !== cause) && badge(`cause: ${cause}`)),
    test && el('p', {}, 'In test ', el('code', {}, test)),
    el('div', { class: 'stacks' }, stacks, withHolder && holderView([el('b', {}, 'held by')], heldBy)),
    history.length > 0 && el('div', { class: 'stack history' },
      el('h4', {}, 'History, oldest first'),
      el('ol', {}, history.map((step) => el('li', {}, el('code', {}, step))))),
    memoryView(kind, variant));
}
