// The table of sites, and that of single blocks if --blocks asked for it.

/** @type {Record<string, [tone: string, meaning: string]>} */
const STATES = {
  leaked: ['bad', 'It needs a release, and did not get one'],
  'possibly-leaked': ['warn', 'From malloc at a site where no free was seen; C may have freed it'],
  live: ['', 'The recording ended while the program ran'],
  reachable: ['', 'The GC manages it, and it is still referenced'],
  garbage: ['', 'The GC manages it, and has not yet freed it'],
  pool: ['', 'Capacity that a pool or the JDK holds'],
  permanent: ['', 'From the global arena or a static initializer'],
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
      states: rows.map((row) => row.state),
      aged: rows.find((row) => row.medianAge !== null),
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
    textColumn('Site', (site) => site.location, frameView),
    textColumn('Source', (site) => site.source, sourceLabel),
    { title: 'State', key: (site) => site.states.join(), cell: (site) => site.states.map(stateBadge) },
    amountColumn('Leaked', (site) => site.leaked),
    amountColumn('Live', (site) => site.live),
    amountColumn('Peak', (site) => site.peak),
    amountColumn('Allocated', (site) => site.allocated),
    {
      title: 'Median age',
      key: (site) => site.aged?.medianAge ?? -1,
      cell: ({ aged, states }) => (aged
        ? [time(aged.medianAge ?? 0), states.length > 1 && el('small', {}, aged.state)]
        : el('span', { class: 'muted' }, '–')),
    },
  ], { text: (site) => [site.location, site.source, ...site.states].join(' '), details: siteStacks });
  return section('sites', 'Sites', [searchBox('Filter sites', table.filter)], table.view);
}

/** @param {Site} site */
function siteStacks(site) {
  const stacks = el('div', { class: 'stacks' });
  const more = inBatches(stacks, site.stacks, 4, (stack) => {
    const measure = stack.leaked.blocks > 0 ? 'leaked' : stack.live.blocks > 0 ? 'live' : 'allocated';
    return stackView([el('b', {}, measure), ` ${exactly(stack[measure], stack.estimated)}`], stack.frames);
  });
  return el('div', {}, stacks, more);
}

function blocksSection() {
  if (!page.blocks) return null;
  const { rows, complete } = page.blocks;
  const partial = !complete && el('p', { class: 'muted' }, 'This list is partial: the recording lacks some block events.');
  if (rows.length === 0) return section('blocks', 'Live blocks', [], partial || emptyNote('No block was live.'));
  const location = (/** @type {Block} */ block) => page.frames[block.location].text;
  const table = dataTable(rows, [
    textColumn('Site', location, frameView),
    textColumn('Address', (block) => block.address, (address) => el('code', {}, address)),
    textColumn('Source', (block) => block.source, sourceLabel),
    textColumn('State', (block) => block.state, stateBadge),
    { title: 'Bytes', key: (block) => block.size ?? -1, cell: (block) => (block.size === null ? 'no size' : digits(block.size)) },
    { title: 'Age', key: (block) => block.age, cell: (block) => time(block.age) },
  ], { text: (block) => [location(block), block.address, block.source, block.state].join(' ') });
  return section('blocks', 'Live blocks', [searchBox('Filter blocks', table.filter)], partial, table.view);
}
