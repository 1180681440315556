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
    page.notes.length > 0 && el('ul', { class: 'notes' }, page.notes.map((note) => el('li', {}, note))),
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

function tiles() {
  /** @type {(title: string, measure: Measure, suffix?: string) => HTMLElement} */
  const tile = (title, measure, suffix = '') => {
    const stacks = page.stacks.filter((stack) => stack[measure].blocks > 0);
    const amount = total(stacks.map((stack) => stack[measure]));
    const estimated = stacks.some((stack) => stack.estimated) || (measure === 'peak' && page.peak.estimated);
    const about = estimated ? '~' : '';
    const blocks = about + blockCount(amount);
    const alarming = measure === 'leaked' && page.findings.some((finding) => finding.kind === 'leak');
    return el('div', { class: alarming ? 'card tile alarming' : 'card tile', title: exactly(amount, estimated) },
      el('dt', {}, title),
      el('dd', { class: 'figure' }, amount.bytes === null ? blocks : about + size(amount.bytes)),
      el('dd', { class: 'muted' }, (amount.bytes === null ? 'of unknown size' : blocks) + suffix));
  };
  return [
    tile('Leaked', 'leaked'),
    tile('Live at the end', 'live'),
    tile('Peak', 'peak', page.peak.blocks > 0 ? `, ${time(page.peak.atSeconds)} in` : ''),
    tile('Allocated in all', 'allocated'),
  ];
}
