// The table of sites, and that of single blocks if --blocks asked for it.

const ROOTS_SHOWN = 2;

/** @type {Record<string, [tone: string, meaning: string]>} */
const STATES = {
  leaked: ['bad', 'The program must release it, and has lost it or let it pile up'],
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

/**
 * @template {{site: string, source: string}} Row
 * @param {Row[]} rows
 */
function bySite(rows) {
  /** @type {Map<string, Row[]>} */
  const groups = new Map();
  for (const row of rows) {
    const key = `${row.source}\n${row.site}`;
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
  return by('leaked') || by('live') || by('allocated');
}

/** @returns {Site[]} */
function allSites() {
  const live = bySite(page.live);
  return [...bySite(page.stacks)].map(([key, stacks]) => {
    const sum = (/** @type {Measure} */ measure) => total(stacks.map((stack) => stack[measure]));
    const rows = live.get(key) ?? [];
    stacks.sort(worstFirst);
    return {
      location: page.frames[stacks[0].location].text,
      source: stacks[0].source,
      estimated: stacks.some((stack) => stack.estimated),
      states: [...new Set(rows.map((row) => row.state))],
      rows,
      aged: rows.filter((row) => row.ages).sort((a, b) => b.blocks - a.blocks)[0],
      stacks,
      leaked: sum('leaked'),
      live: sum('live'),
      peak: sum('peak'),
      allocated: sum('allocated'),
    };
  }).sort(worstFirst);
}

function sitesSection() {
  if (page.stacks.length === 0) return null;
  const table = dataTable(allSites(), [
    { title: 'Site', key: (site) => site.location, cell: (site) => [frameView(site.location), holderLine(site)], wide: true },
    textColumn('Source', (site) => site.source, sourceLabel),
    { title: 'State', key: (site) => site.states.join(), cell: (site) => site.states.map(stateBadge) },
    amountColumn('Leaked', (site) => site.leaked),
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
  ], { text: siteText, details: siteDetails });
  return section('sites', 'Sites', [searchBox('Filter sites', table.filter)], table.view);
}

/**
 * What the filter reads.
 * @param {Site} site
 */
function siteText({ source, states, rows, stacks }) {
  return [source, ...states, ...stacks.map((stack) => searchText(stack.location)), ...rows.flatMap((row) => row.heldBy ?? [])].join(' ');
}

/**
 * The root of each holder, under the site.
 * @param {Site} site
 */
function holderLine({ rows }) {
  const roots = [...new Set(rows.flatMap(({ heldBy }) => (heldBy ? heldBy[0] ?? 'nothing' : [])))];
  const others = roots.length > ROOTS_SHOWN ? ` and ${digits(roots.length - ROOTS_SHOWN)} more` : '';
  return roots.length > 0 && el('small', { class: 'held' }, `held by ${roots.slice(0, ROOTS_SHOWN).join(', ')}${others}`);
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
    const measure = stack.leaked.blocks > 0 ? 'leaked' : stack.live.blocks > 0 ? 'live' : 'allocated';
    return stackView([el('b', {}, measure), ` ${exactly(stack[measure], stack.estimated)}`], stack.frames);
  });
  const reasons = site.rows.map((row) => el('p', { class: 'reason' }, stateBadge(row.state), ` ${exactly(row, row.estimated)}: ${row.reason}`));
  return el('div', { class: 'site-details' }, reasons.length > 0 && el('div', {}, reasons), [holders, handlers, births].filter((views) => views.length > 0).map((views) => {
    const list = el('div', { class: 'stacks' });
    return el('div', {}, list, inBatches(list, views, 4, (view) => view()));
  }));
}

function blocksSection() {
  const rows = page.blocks;
  if (!rows) return null;
  const partial = !page.blocksComplete && el('p', { class: 'muted' }, 'This list is partial: the recording lacks some block events.');
  if (rows.length === 0) return section('blocks', 'Live blocks', [], partial || emptyNote('No block was live.'));
  const location = (/** @type {Block} */ block) => page.frames[block.location].text;
  const table = dataTable(rows, [
    textColumn('Site', location, frameView),
    textColumn('Address', (block) => block.address ?? '', (address) => el('code', {}, address)),
    textColumn('Source', (block) => block.source, sourceLabel),
    textColumn('State', (block) => block.state, stateBadge),
    { title: 'Bytes', key: (block) => block.size ?? -1, cell: (block) => (block.size === null ? 'no size' : digits(block.size)) },
    { title: 'Age', key: (block) => block.ageSeconds, cell: (block) => time(block.ageSeconds) },
  ], { text: (block) => [location(block), block.address, block.source, block.state].join(' ') });
  return section('blocks', 'Live blocks', [searchBox('Filter blocks', table.filter)], partial, table.view);
}
