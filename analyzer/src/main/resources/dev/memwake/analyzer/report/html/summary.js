// The top of the page: the verdict, what the recording lacks, and its totals.

/** @type {Record<string, string>} */
const ENDINGS = {
  exited: 'exited in order',
  running: 'still running at the end',
  crashed: 'crashed',
  killed: 'did not exit in order',
  unknown: 'the recording stops short',
};

const VERDICT_MARKS = { clean: '✓', findings: '!', inconclusive: '?' };

function summarySection() {
  const started = `${page.start.slice(0, 19).replace('T', ' ')} UTC`;
  const facts = [`${time(page.seconds)} from ${started}`, ...runFacts()];
  return el('section', { id: 'summary', 'aria-label': 'Summary' },
    el('div', { class: `verdict ${page.verdict}` },
      el('span', { class: 'mark', 'aria-hidden': 'true' }, VERDICT_MARKS[page.verdict]),
      el('div', {},
        el('h1', {}, page.headline),
        page.excuses && el('p', {}, page.excuses),
        el('p', { class: 'muted' }, facts.join(' · ')))),
    gapList(),
    page.notes.length > 0 && el('ul', { class: 'notes' }, page.notes.map((note) => el('li', {}, breakable(note)))),
    el('dl', { class: 'tiles' }, tiles()));
}

function runFacts() {
  const distinct = (/** @type {string[]} */ values) => [...new Set(values)].join(', ');
  const [only, second] = page.runs;
  return [
    second ? count(page.runs.length, 'run') : only.pid ? `process ${only.pid}` : '',
    `tracked by ${distinct(page.runs.map(({ tracker }) => (tracker.includes('-') ? tracker : `the ${tracker}`)))}`,
    distinct(page.runs.map((run) => ENDINGS[run.ending])),
  ].filter(Boolean);
}

function gapList() {
  if (page.gaps.length === 0) return null;
  const list = el('ul', { class: 'gaps', 'aria-label': 'Gaps in the recording' });
  const more = inBatches(list, page.gaps, 5, (gap) =>
    el('li', {},
      el('strong', {}, gap.couldHideFinding ? 'A gap that could hide a finding' : 'A gap'),
      badge(gap.code, 'warn'),
      el('p', {}, gap.message)));
  return [list, more];
}

/** @param {Measure} measure */
function hasAny(measure) {
  return page.stacks.some((stack) => stack[measure].blocks > 0);
}

/** The runs whose blocks were never searched for leaks. */
function unjudgedRuns() {
  return page.runs.filter(({ tracker, ending }) => tracker === 'async-profiler' || !['exited', 'running'].includes(ending));
}

function tiles() {
  return [
    leakedTile(),
    amountTile('Live at the end', 'live'),
    amountTile('Peak', 'peak', page.peak.blocks > 0 && `${time(page.peak.atSeconds)} in`),
    amountTile('Allocated in all', 'allocated'),
    residentTile(),
  ];
}

/** @type {(title: string, figure: string, ...notes: (string | false)[]) => HTMLElement} */
function tile(title, figure, ...notes) {
  return el('div', { class: 'card tile' },
    el('dt', {}, title),
    el('dd', { class: 'figure' }, figure),
    notes.map((note) => note && el('dd', { class: 'muted' }, note)));
}

/** @param {Measure} measure */
function sumOf(measure) {
  const stacks = page.stacks.filter((stack) => stack[measure].blocks > 0);
  const amount = total(stacks.map((stack) => stack[measure]));
  const estimated = stacks.some((stack) => stack.estimated) || (measure === 'peak' && page.peak.estimated);
  const about = estimated ? '~' : '';
  const blocks = about + blockCount(amount);
  return {
    figure: amount.bytes === null ? blocks : about + size(amount.bytes),
    detail: amount.bytes === null ? 'of unknown size' : blocks,
    exact: exactly(amount, estimated),
  };
}

/** @type {(title: string, measure: Measure, ...notes: (string | false)[]) => HTMLElement} */
function amountTile(title, measure, ...notes) {
  const { figure, detail, exact } = sumOf(measure);
  const view = tile(title, figure, detail, ...notes);
  view.title = exact;
  return view;
}

function leakedTile() {
  const unjudged = unjudgedRuns();
  const excused = hasAny('excused') && `${sumOf('excused').figure} excused`;
  if (unjudged.length === page.runs.length && !hasAny('leaked')) {
    const [{ tracker, ending }] = unjudged;
    return tile('Leaked', 'Not judged', tracker === 'async-profiler' ? 'only growth is' : ENDINGS[ending], excused);
  }
  const view = amountTile('Leaked', 'leaked', excused,
    unjudged.length > 0 && `${count(unjudged.length, 'run')} not judged to the end`,
    page.runs.some(({ ending }) => ending === 'running') && 'lost ones only, until the exit');
  view.classList.toggle('alarming', hasAny('leaked'));
  return view;
}

function residentTile() {
  if (!page.resident) return null;
  const { last, processes } = page.resident;
  const limit = residentLimit();
  return tile('Resident at the end', size(last.residentBytes),
    `${size(Math.max(last.residentBytes, ...page.timeline.residentBytes))} at most`,
    limit ? `its limit was ${size(limit.bytes)}` : false,
    processes > 1 && `one of ${digits(processes)} processes`);
}
