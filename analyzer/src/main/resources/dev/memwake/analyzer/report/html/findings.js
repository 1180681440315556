// One card for each finding: what happened, its stacks side by side, then what to do.

const FINDINGS_OPEN = 4;
const VARIANTS_SHOWN = 3;
const KINDS_OF_TOO_MUCH = ['out-of-memory', 'leak', 'growth'];

function findingsSection() {
  if (page.findings.length === 0) return null;
  const list = el('div', { class: 'findings' });
  const foot = el('div');
  const textOf = cached((/** @type {Finding} */ finding) => textIn(findingCard(finding, false)));
  const draw = (/** @type {string[]} */ words) => {
    const matching = words.length === 0 ? page.findings : page.findings.filter((finding) => hasEveryWord(words, [textOf(finding)]));
    const more = inBatches(list, matching, 20, (finding, index) =>
      reveal(findingCard(finding, words.length > 0 || index < FINDINGS_OPEN), words));
    foot.replaceChildren(matching.length > 0 ? more : emptyNote('No finding matches.'));
  };
  draw([]);
  const [only, second] = page.findings;
  const filter = (Boolean(second) || only.variants.length > VARIANTS_SHOWN) && searchBox('Filter findings', draw);
  return section('findings', 'Findings', [filter], list, foot);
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
      inBatches(variants, finding.variants, VARIANTS_SHOWN, (variant, index) => variantView(finding, variant, index)),
      el('div', { class: 'advice' },
        el('p', {}, finding.advice.join(' ')),
        el('code', { class: 'muted', title: 'The fingerprint, which is the same in every run' }, fingerprint))));
  card.open = open;
  return card;
}

/** @type {(finding: Finding) => Child[]} */
function findingFacts(finding) {
  const { kind, lines, occurrences, estimated, growth } = finding;
  const ages = growth?.ages ?? null;
  return [
    !KINDS_OF_TOO_MUCH.includes(kind) && occurrences > 1
      && el('p', {}, `In all ${count(occurrences, 'time')}, on ${exactly(finding, estimated)}.`),
    kind !== 'out-of-memory' && lines.length > 1
      && el('ul', { class: 'lines' }, lines.map((line) => el('li', {}, `${exactly(line, estimated)} from `, frameView(line.location)))),
    growth && el('p', { class: 'growth-facts' },
      `It began ${time(growth.beganSeconds)} into the recording.`,
      ages && ` The youngest block is ${time(ages.youngestSeconds)} old, `
        + `the median ${time(ages.medianSeconds)} and the oldest ${time(ages.oldestSeconds)}.`),
  ];
}

/** @type {(finding: Finding, variant: Variant, index: number) => HTMLElement} */
function variantView({ kind, message, variants, estimated }, variant, index) {
  const { test, type, steps, heldBy, history, cause } = variant;
  const stacks = steps.map(({ verb, traceBy, traceAt, traceThrough }) =>
    stackView([el('b', {}, verb), traceBy && ` by “${traceBy}”`], traceAt, traceThrough));
  // Paths may differ only in that one's holder is not known.
  const withHolder = variants.some((any) => any.heldBy);
  return el('div', { class: 'variant' },
    (variants.length > 1 || kind === 'out-of-memory') && el('p', { class: 'variant-head' },
      `Path ${index + 1} of ${digits(variants.length)}: ${exactly(variant, estimated)} `,
      variants.some((other) => other.cause !== cause) && badge(`cause: ${cause}`)),
    test && el('p', {}, 'In test ', el('code', {}, test)),
    type && !message.includes(type) && el('p', {}, 'Of class ', el('code', {}, type)),
    el('div', { class: 'stacks' }, stacks, withHolder && holderView([el('b', {}, 'held by')], heldBy)),
    history.length > 0 && el('div', { class: 'stack history' },
      el('h4', {}, 'History, oldest first'),
      el('ol', {}, history.map((step) => el('li', {}, el('code', {}, step))))),
    memoryView(kind, variant));
}
