// A table that sorts by any column, filters by text and draws its rows in batches.

const ROWS_PER_BATCH = 25;

/** Line 9 comes before line 10. */
const TEXT_ORDER = new Intl.Collator('en', { numeric: true });

/**
 * @template Row
 * @param {Row[]} rows not empty, in the order to show first
 * @param {Column<Row>[]} columns
 * @param {{text?: (row: Row) => string, details?: (row: Row) => HTMLElement}} options
 *     what the filter reads, and what a row opens to show
 */
function dataTable(rows, columns, { text, details } = {}) {
  const isNumeric = (/** @type {Column<Row>} */ column) => typeof column.key(rows[0]) === 'number';
  const look = (/** @type {Column<Row>} */ column) =>
    ({ class: column.wide ? 'wide' : isNumeric(column) ? 'number' : '' });
  const body = el('tbody');
  const foot = el('div', { class: 'table-foot' });
  const headers = columns.map((column, index) =>
    el('th', { scope: 'col', ...look(column) }, button(column.title, () => sortBy(index), 'sort')));
  let sorted = rows;
  let query = '';
  /** @type {Set<Row>} */
  const opened = new Set();

  /** @param {number} index */
  function sortBy(index) {
    const { key } = columns[index];
    const before = headers[index].getAttribute('aria-sort');
    const descending = before ? before === 'ascending' : isNumeric(columns[index]);
    headers.forEach((header) => header.removeAttribute('aria-sort'));
    headers[index].setAttribute('aria-sort', descending ? 'descending' : 'ascending');
    const sign = descending ? -1 : 1;
    sorted = rows.map((row) => ({ row, key: key(row) }))
      .sort((a, b) => sign * compareKeys(a.key, b.key))
      .map(({ row }) => row);
    draw();
  }

  /** @param {Row} row */
  function rowView(row) {
    const line = el('tr', {}, columns.map((column) =>
      el('td', { ...look(column), 'data-title': column.title }, column.cell(row))));
    if (details) makeExpandable(line, () => details(row), (open) => (open ? opened.add(row) : opened.delete(row)));
    // It can open again once it is in the table.
    if (opened.has(row)) queueMicrotask(() => line.querySelector('button')?.click());
    return line;
  }

  function draw() {
    const matching = sorted.filter((row) => !query || hasEveryWord(query, text?.(row) ?? ''));
    const status = matching.length < rows.length && `${digits(matching.length)} of ${digits(rows.length)} match`;
    foot.replaceChildren(
      inBatches(body, matching, ROWS_PER_BATCH, rowView), el('span', { role: 'status' }, status));
  }

  draw();
  const table = el('table', {}, el('thead', {}, el('tr', {}, headers)), body);
  return {
    view: el('div', { class: 'card' }, el('div', { class: 'scroller' }, table), foot),
    filter: (/** @type {string} */ words) => {
      query = words;
      draw();
    },
  };
}

/** @type {(a: number | string, b: number | string) => number} */
function compareKeys(a, b) {
  return typeof a === 'number' && typeof b === 'number' ? a - b : TEXT_ORDER.compare(String(a), String(b));
}

/** @type {(line: HTMLTableRowElement, content: () => HTMLElement, toggled: (open: boolean) => void) => void} */
function makeExpandable(line, content, toggled) {
  const first = line.cells[0];
  const toggle = button(el('span', {}, [...first.childNodes]), () => {
    const open = toggle.getAttribute('aria-expanded') === 'true';
    toggle.setAttribute('aria-expanded', String(!open));
    toggled(!open);
    if (open) {
      line.nextElementSibling?.remove();
    } else {
      line.after(el('tr', { class: 'details' }, el('td', { colspan: String(line.cells.length) }, content())));
    }
  }, 'expand');
  toggle.setAttribute('aria-expanded', 'false');
  first.append(toggle);
}

/**
 * Sorts by the size and then by the count.
 * @param {Amount} amount
 */
function amountKey({ bytes, blocks }) {
  return (bytes ?? 0) + 1 - 1 / (1 + blocks);
}

/**
 * A column that shows the size above the count.
 * @template {object} Row
 * @param {string} title
 * @param {(row: Row) => Amount} amount
 * @returns {Column<Row>}
 */
function amountColumn(title, amount) {
  return {
    title,
    key: (row) => amountKey(amount(row)),
    cell: (row) => {
      const { blocks, bytes } = amount(row);
      if (blocks === 0) return el('span', { class: 'muted' }, '–');
      const estimated = 'estimated' in row && row.estimated === true;
      const about = estimated ? '~' : '';
      return el('span', { title: exactly(amount(row), estimated) },
        bytes === null ? 'no size' : about + size(bytes), el('small', {}, about + blockCount(amount(row))));
    },
  };
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => string} key
 * @param {(text: string) => Child} view
 * @returns {Column<Row>}
 */
function textColumn(title, key, view = (text) => text) {
  return { title, key, cell: (row) => view(key(row)), wide: view === frameView };
}
