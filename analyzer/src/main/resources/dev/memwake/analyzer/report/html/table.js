// A table that sorts by any column, filters by text and draws its rows in batches.

const ROWS_PER_BATCH = 25;

/** Line 9 comes before line 10. */
const TEXT_ORDER = new Intl.Collator('en', { numeric: true });

/**
 * @template Row
 * @param {Row[]} rows not empty, in the order to show first
 * @param {Column<Row>[]} columns
 * @param {{text?: (row: Row) => string, details?: (row: Row) => HTMLElement}} options
 *     what the filter reads if there are too many rows to read their views, and what a row opens to show
 */
function dataTable(rows, columns, { text, details } = {}) {
  const isNumeric = (/** @type {Column<Row>} */ column) => typeof column.key(rows[0]) === 'number';
  const look = (/** @type {Column<Row>} */ column) =>
    ({ class: column.wide ? 'wide' : isNumeric(column) ? 'number' : '' });
  const table = el('table');
  const foot = el('div', { class: 'table-foot' });
  const headers = columns.map((column, index) =>
    el('th', { scope: 'col', ...look(column) }, button(column.title, () => sortBy(index), 'sort')));
  const head = el('thead', {}, el('tr', {}, headers));
  const textOf = cached((/** @type {Row} */ row) => text?.(row).toLowerCase() ?? textIn(rowView(row)));
  let sorted = rows;
  /** @type {string[]} */
  let words = [];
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

  /**
   * Each row is a body of its own, which its details join.
   * @param {Row} row
   */
  function rowView(row) {
    const view = el('tbody', {}, el('tr', {}, columns.map((column) =>
      el('td', { ...look(column), 'data-title': column.title }, column.cell(row)))));
    if (details) {
      makeExpandable(view, () => details(row), opened.has(row), (open) => (open ? opened.add(row) : opened.delete(row)));
    }
    return view;
  }

  function draw() {
    const matching = words.length === 0 ? sorted : sorted.filter((row) => hasEveryWord(words, [textOf(row)]));
    const status = matching.length < rows.length && `${digits(matching.length)} of ${digits(rows.length)} match`;
    const more = inBatches(table, matching, ROWS_PER_BATCH, (row) => reveal(rowView(row), words));
    table.prepend(head);
    foot.replaceChildren(more, el('span', { role: 'status' }, status));
  }

  draw();
  return {
    view: el('div', { class: 'card' }, el('div', { class: 'scroller' }, table), foot),
    filter: (/** @type {string[]} */ wanted) => {
      words = wanted;
      draw();
    },
  };
}

/** @type {(a: number | string, b: number | string) => number} */
function compareKeys(a, b) {
  return typeof a === 'number' && typeof b === 'number' ? a - b : TEXT_ORDER.compare(String(a), String(b));
}

/**
 * @param {HTMLTableSectionElement} view
 * @param {() => HTMLElement} content
 * @param {boolean} wasOpen
 * @param {(open: boolean) => void} toggled is told what the reader did, and not what a search did
 */
function makeExpandable(view, content, wasOpen, toggled) {
  const { cells } = view.rows[0];
  const isOpen = () => view.rows.length > 1;
  const setOpen = (/** @type {boolean} */ open) => {
    toggle.setAttribute('aria-expanded', String(open));
    view.rows[1]?.remove();
    if (open) view.append(el('tr', { class: 'details' }, el('td', { colspan: String(cells.length) }, content())));
  };
  const toggle = button(el('span', {}, [...cells[0].childNodes]), () => {
    setOpen(!isOpen());
    toggled(isOpen());
  }, 'expand');
  folds.set(toggle, { text: () => (isOpen() ? '' : textIn(content())), open: () => setOpen(true) });
  cells[0].append(toggle);
  setOpen(wasOpen);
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
