// What is drawn over a chart: when something began or ended, a limit, and time that has no data.

const MOST_MARKS_OF_A_KIND = 3;

/** A limit that is further above the curve than this would flatten it, and is left to the tile. */
const FURTHEST_LIMIT = 4;

/**
 * Where the largest growths began.
 * @param {boolean} sized whether to take those that are measured in bytes, or the others
 * @returns {Mark[]}
 */
function onsetMarks(sized) {
  return page.findings
    .flatMap(({ growth, bytes, site }) => (growth && (bytes !== null) === sized
      ? [{ look: 'onset', label: `growth began: ${frameParts(site).name}`, from: growth.beganSeconds }]
      : []))
    .slice(0, MOST_MARKS_OF_A_KIND);
}

/**
 * Where the latest of these runs crashed or were killed.
 * @param {Run[]} runs
 * @returns {Mark[]}
 */
function deathMarks(runs) {
  return runs
    .filter(({ ending }) => ending === 'killed' || ending === 'crashed')
    .map((run) => ({
      look: 'death',
      label: run.limit ? `killed, last at ${Math.round((100 * run.limit.usedBytes) / run.limit.bytes)}% of the limit` : run.ending,
      from: Math.min(page.seconds, spanOf(run).to),
    }))
    .sort((a, b) => b.from - a.from)
    .slice(0, MOST_MARKS_OF_A_KIND);
}

/** @returns {Mark[]} */
function limitMarks() {
  const level = residentLimit()?.bytes;
  return level && level <= FURTHEST_LIMIT * Math.max(...page.timeline.residentBytes)
    ? [{ look: 'limit', label: `limit ${size(level)}`, level }]
    : [];
}

/**
 * The times at which a chart has no data, which must not pass for a level of zero.
 * @param {(number | null)[]} totals
 * @param {number[]} times
 * @returns {Mark[]}
 */
function blankMarks(totals, times) {
  return totals.flatMap((value, i) => {
    if (value !== null || totals[i - 1] === null) return [];
    const next = totals.findIndex((later, j) => j > i && later !== null);
    return [{ look: 'blank', label: 'not recorded', from: times[i], to: times[next < 0 ? totals.length : next] }];
  });
}

/**
 * Call it whenever the plot has been drawn, since its scales may have changed.
 * @type {(plot: uPlot, layer: HTMLElement, marks: Mark[]) => void}
 */
function drawMarks(plot, layer, marks) {
  const { min, max } = plot.scales.x;
  const share = (/** @type {number} */ seconds) => Math.max(0, Math.min(1, (seconds - min) / (max - min)));
  let row = 0;
  layer.replaceChildren(...marks.flatMap(({ look, label, from = min, to = from, level }) => {
    if (to < min || from > max) return [];
    const text = el('span', {}, label);
    const view = el('div', { class: `chart-mark ${look}` }, text);
    if (level !== undefined) {
      view.style.top = `${plot.valToPos(level, 'y')}px`;
    } else if (look === 'blank') {
      Object.assign(view.style, { left: `${100 * share(from)}%`, right: `${100 * (1 - share(to))}%` });
    } else {
      // The label goes on the side that has more room, and below the labels before it.
      const late = share(from) > 0.5;
      view.classList.toggle('late', late);
      view.style[late ? 'right' : 'left'] = `${100 * (late ? 1 - share(from) : share(from))}%`;
      text.style.setProperty('--row', String(row++));
    }
    return [view];
  }));
}
