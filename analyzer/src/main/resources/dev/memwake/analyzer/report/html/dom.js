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
  const left = new Set(items.keys());
  const view = (/** @type {number} */ index) => render(items[index], index);
  const show = (/** @type {number[]} */ indexes) => {
    const shown = indexes.slice(0, batch);
    const views = shown.map(view);
    container.append(...views);
    shown.forEach((index) => left.delete(index));
    more.hidden = left.size === 0;
    more.textContent = `Show more (${digits(left.size)} left)`;
    return views[0];
  };
  const more = button(null, () => {
    const first = show([...left]);
    first.tabIndex = -1;
    first.focus();
  }, 'more');
  const textOf = cached((/** @type {number} */ index) => textIn(view(index)));
  folds.set(more, {
    text: () => [...left].map(textOf).join(' '),
    open: (word) => show([...left].filter((index) => textOf(index).includes(word))),
  });
  container.replaceChildren();
  show([...left]);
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
