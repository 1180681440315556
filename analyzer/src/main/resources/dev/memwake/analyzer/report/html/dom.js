// Builds elements. Strings become text nodes, so nothing from a recording is ever parsed as HTML.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Child | Child[])[]} children
 */
function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  for (const child of children.flat()) {
    if (child) element.append(child);
  }
  return element;
}

/** @type {(id: string, title: string, controls: Child[], ...content: (Child | Child[])[]) => HTMLElement} */
function section(id, title, controls, ...content) {
  const heading = el('h2', { id: `${id}-title` }, title);
  const head = el('div', { class: 'section-head' }, heading, el('div', { class: 'controls' }, controls));
  return el('section', { id, 'aria-labelledby': heading.id }, head, ...content);
}

/** @type {(label: Child | Child[], action: () => void, look?: string) => HTMLButtonElement} */
function button(label, action, look = 'plain') {
  const element = el('button', { type: 'button', class: look }, label);
  element.addEventListener('click', action);
  return element;
}

/** @type {(label: string, changed: (query: string) => void) => HTMLInputElement} */
function searchBox(label, changed) {
  const input = el('input', { type: 'search', placeholder: label, 'aria-label': label, spellcheck: 'false' });
  input.addEventListener('input', () => changed(input.value.trim().toLowerCase()));
  return input;
}

/** @type {(query: string, text: string) => boolean} */
function hasEveryWord(query, text) {
  const lower = text.toLowerCase();
  return query.split(/\s+/).every((word) => lower.includes(word));
}

/**
 * Radio buttons that look like one switch.
 * @template {string} Value
 * @param {string} name
 * @param {Record<Value, string>} labels
 * @param {string} chosen
 * @param {(value: Value) => void} changed
 */
function choice(name, labels, chosen, changed) {
  const options = Object.entries(labels).map(([value, label]) => {
    const input = el('input', { type: 'radio', name, value });
    input.checked = value === chosen;
    input.addEventListener('change', () => changed(/** @type {Value} */ (value)));
    return el('label', {}, input, el('span', {}, String(label)));
  });
  return el('div', { class: 'choice', role: 'radiogroup', 'aria-label': name }, options);
}

/**
 * Fills a container a batch at a time, which keeps long lists quick.
 * @template Item
 * @param {HTMLElement} container
 * @param {Item[]} items
 * @param {number} batch
 * @param {(item: Item, index: number) => HTMLElement} render
 * @returns the button that adds the next batch
 */
function inBatches(container, items, batch, render) {
  let shown = 0;
  const fill = () => {
    const added = items.slice(shown, shown + batch).map((item, i) => render(item, shown + i));
    container.append(...added);
    shown += added.length;
    more.hidden = shown === items.length;
    more.textContent = `Show more (${digits(items.length - shown)} left)`;
    return added[0];
  };
  const more = button(null, () => {
    const first = fill();
    first.tabIndex = -1;
    first.focus();
  }, 'more');
  container.replaceChildren();
  fill();
  return more;
}

/** @type {(text: string, tone?: string) => HTMLElement} */
function badge(text, tone = '') {
  return el('span', { class: `badge ${tone}` }, text);
}

/** @type {(text: string) => HTMLElement} */
function emptyNote(text) {
  return el('p', { class: 'empty' }, text);
}
