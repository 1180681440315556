// The table of sites, and that of single blocks if --blocks asked for it.

const ROOTS_SHOWN = 2;

/** @type {Measure[]} */
const WORST_MEASURES = ['leaked', 'excused', 'live'];

/** @type {Record<string, [tone: string, meaning: string]>} */
const STATES = {
  leaked: ['bad', 'The program must release it, and has lost it or let it pile up'],
  excused: ['', 'It leaked, but a suppression or the baseline keeps it from failing the build'],
  'possibly-leaked': ['warn', 'It looks leaked, but its release may have gone unseen'],
  live: ['', 'In use, or not judged'],
  reachable: ['', 'The GC will release it, once the program lets go of it'],
  garbage: ['', 'The program has let go of it, and the GC has yet to release it'],
  pool: ['', 'It waits for reuse, or is capacity that a library holds'],
  permanent: ['', 'It is kept for as long as the process or its thread lasts'],
};

/** @param {string} state */
function stateBadge(state) {
  const [tone, meaning] = STATES[state];
  return el('span', { title: meaning }, badge(state, tone));
}

/** @type {(row: {site: string, source: string}) => string} */
function siteKey({ site, source }) {
  return `${source}\n${site}`;
}

/**
 * @template {{site: string, source: string}} Row
 * @param {Row[]} rows
 */
function bySite(rows) {
  /** @type {Map<string, Row[]>} */
  const groups = new Map();
  for (const row of rows) {
    const key = siteKey(row);
    const group = groups.get(key) ?? [];
    group.push(row);
    groups.set(key, group);
  }
  return groups;
}

/** @type {(a: Record<Measure, Amount>, b: Record<Measure, Amount>) => number} */
function worstFirst(a, b) {
  const by = (/** @type {Measure} */ measure) =>
    (b[measure].bytes ?? 0) - (a[measure].bytes ?? 0) || b[measure].blocks - a[measure].blocks;
  return by('leaked') || by('excused') || by('live') || by('allocated');
}

/** @returns {Site[]} */
function allSites() {
  const live = bySite(page.live);
  return [...bySite(page.stacks)].map(([key, stacks]) => {
    const sum = (/** @type {Measure} */ measure) => total(stacks.map((stack) => stack[measure]));
    const [leaked, excused] = [sum('leaked'), sum('excused')];
    const rows = (live.get(key) ?? []).map((row) => (isExcused(row, leaked, excused) ? { ...row, state: 'excused' } : row));
    stacks.sort(worstFirst);
    return {
      key,
      location: page.frames[stacks[0].location].text,
      source: stacks[0].source,
      estimated: stacks.some((stack) => stack.estimated),
      states: [...new Set([...rows.map((row) => row.state), ...(excused.blocks > 0 ? ['excused'] : [])])],
      rows,
      aged: mostBlocks(rows.filter((row) => row.ages)),
      stacks,
      leaked,
      excused,
      live: sum('live'),
      peak: sum('peak'),
      allocated: sum('allocated'),
    };
  }).sort(worstFirst);
}

/**
 * Where only some of a site's leaks are excused, a row's holder may tell which.
 * @type {(row: LiveRow, leaked: Amount, excused: Amount) => boolean}
 */
function isExcused(row, leaked, excused) {
  if (row.state !== 'leaked' || excused.blocks === 0) return false;
  const mayBeOfRow = (/** @type {Variant} */ { heldBy }) => !heldBy || !row.heldBy || String(heldBy) === String(row.heldBy);
  const leak = page.findings.find((finding) => finding.kind === 'leak' && siteKey(finding) === siteKey(row));
  return leak ? !leak.variants.some(mayBeOfRow) : leaked.blocks === 0;
}

/** @param {Site[]} sites */
function sitesSection(sites) {
  if (sites.length === 0) return null;
  const table = dataTable(sites, [
    { title: 'Site', key: (site) => site.location, cell: (site) => [frameView(site.location), holderLine(site), reasonLine(site)], wide: true },
    textColumn('Source', (site) => site.source, sourceLabel),
    { title: 'State', key: (site) => site.states.join(), cell: (site) => site.states.map(stateBadge) },
    amountColumn('Leaked', (site) => site.leaked),
    ...(hasAny('excused') ? [amountColumn('Excused', (/** @type {Site} */ site) => site.excused)] : []),
    amountColumn('Live', (site) => site.live),
    amountColumn('Peak', (site) => site.peak),
    amountColumn('Allocated', (site) => site.allocated),
    {
      title: 'Median age',
      key: (site) => site.aged?.ages?.medianSeconds ?? -1,
      cell: ({ aged, states }) => (aged?.ages
        ? [time(aged.ages.medianSeconds), states.length > 1 && el('small', {}, aged.state)]
        : el('span', { class: 'muted' }, '–')),
    },
  ], { details: siteDetails });
  return section('sites', 'Sites', [searchBox('Filter sites', table.filter)], table.view);
}

/**
 * The root of each holder, under the site.
 * @param {Site} site
 */
function holderLine({ rows }) {
  const roots = [...new Set(rows.flatMap(({ heldBy }) => (heldBy ? heldBy[0] ?? 'nothing' : [])))];
  const others = roots.length > ROOTS_SHOWN ? ` and ${digits(roots.length - ROOTS_SHOWN)} more` : '';
  return roots.length > 0 && el('small', { class: 'held' }, breakable(`held by ${roots.slice(0, ROOTS_SHOWN).join(', ')}${others}`));
}

/**
 * The reason of its leak, or else of most of its blocks. The details have them all.
 * @param {Site} site
 */
function reasonLine({ rows, states }) {
  const row = rows.find(({ state }) => STATES[state][0]) ?? mostBlocks(rows);
  return Boolean(row) && el('small', { class: 'why' }, states.length > 1 && `${row.state}: `, row.reason);
}

/** @param {LiveRow[]} rows */
function mostBlocks(rows) {
  return [...rows].sort((a, b) => b.blocks - a.blocks)[0];
}

/**
 * Its reasons and holders, where its blocks were last handled, and where they were allocated.
 * @param {Site} site
 */
function siteDetails(site) {
  const holders = site.rows.flatMap(({ heldBy, state, estimated, blocks, bytes }) => (heldBy
    ? () => holderView([el('b', {}, state), ` ${exactly({ blocks, bytes }, estimated)}, held by`], heldBy)
    : []));
  const handlers = site.rows.flatMap(({ stacks, estimated }) => stacks
    .filter((share) => share.handledAt.length > 0)
    .map((share) => () => stackView([el('b', {}, 'last handled'), ` ${exactly(share, estimated)}`], share.handledAt, share.handledThrough)));
  const births = site.stacks.map((stack) => () => {
    const measure = WORST_MEASURES.find((each) => stack[each].blocks > 0) ?? 'allocated';
    return stackView([el('b', {}, measure), ` ${exactly(stack[measure], stack.estimated)}`], stack.frames, stack.through);
  });
  const reasons = site.rows.map((row) => el('p', { class: 'reason' }, stateBadge(row.state), ` ${exactly(row, row.estimated)}: ${row.reason}`));
  return el('div', { class: 'site-details' }, reasons.length > 0 && el('div', {}, reasons), [holders, handlers, births].filter((views) => views.length > 0).map((views) => {
    const list = el('div', { class: 'stacks' });
    return el('div', {}, list, inBatches(list, views, 4, (view) => view()));
  }));
}

/** @param {Site[]} sites */
function blocksSection(sites) {
  const rows = page.blocks;
  if (!rows) return null;
  const partial = !page.blocksComplete && el('p', { class: 'muted' }, 'This list is partial: the recording lacks some block events.');
  if (rows.length === 0) return section('blocks', 'Live blocks', [], partial || emptyNote('No block was live.'));
  const location = (/** @type {Block} */ block) => page.frames[block.location].text;
  const excused = new Set(sites.filter((site) => site.excused.blocks > 0 && site.leaked.blocks === 0).map(({ key }) => key));
  const state = (/** @type {Block} */ block) =>
    (block.state === 'leaked' && excused.has(siteKey({ ...block, site: page.frames[block.site].text })) ? 'excused' : block.state);
  const bytes = (/** @type {Block} */ block) => (block.size === null ? 'no size' : digits(block.size));
  const table = dataTable(rows, [
    textColumn('Site', location, frameView),
    textColumn('Address', (block) => block.address ?? '', (address) => el('code', {}, address)),
    textColumn('Source', (block) => block.source, sourceLabel),
    textColumn('State', state, stateBadge),
    { title: 'Bytes', key: (block) => block.size ?? -1, cell: bytes },
    { title: 'Age', key: (block) => block.ageSeconds, cell: (block) => time(block.ageSeconds) },
  ], { text: (block) => [searchTextOf(block.location), block.address, block.source, state(block), bytes(block), time(block.ageSeconds)].join(' ') });
  return section('blocks', 'Live blocks', [searchBox('Filter blocks', table.filter)], partial, table.view);
}
