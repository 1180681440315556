// Frames and stacks. Their text stays in Java's usual form, so an IDE links what is copied.

const FRAMES_SHOWN = 8;

/**
 * Splits "a.b.C.d(C.java:1)" into "a.b.", "C.d" and "(C.java:1)". A native symbol stays whole.
 * @param {string} text
 */
function frameParts(text) {
  const bracket = text.lastIndexOf('(');
  const method = bracket < 0 ? text : text.slice(0, bracket);
  const isNative = /::|@/.test(method);
  const start = isNative ? 0 : method.lastIndexOf('.', method.lastIndexOf('.') - 1) + 1;
  return { scope: method.slice(0, start), name: method.slice(start), place: text.slice(method.length) };
}

/** @param {string} text */
function frameView(text) {
  const { scope, name, place } = frameParts(text);
  return el('code', { class: 'frame' },
    el('span', { class: 'scope' }, scope), el('wbr'),
    el('span', { class: 'name' }, name), el('wbr'),
    el('span', { class: 'place' }, place));
}

/** @type {(title: Child[], frames: number[], via?: string | null) => HTMLElement} */
function stackView(title, frames, via = null) {
  const site = frames.findIndex((frame) => page.frames[frame].own);
  const item = (/** @type {number} */ frame, /** @type {number} */ index) => {
    const { text, own } = page.frames[frame];
    return el('li', { class: index === site ? 'site' : own ? '' : 'library' }, frameView(text));
  };
  const shown = Math.max(0, site) + FRAMES_SHOWN;
  const list = el('ol', {}, frames.slice(0, shown).map(item));
  const more = button(`Show all ${frames.length} frames`, () => {
    list.replaceChildren(...frames.map(item));
    more.remove();
    list.tabIndex = -1;
    list.focus();
  }, 'link');
  return el('div', { class: 'stack' },
    el('h4', {}, title, via && el('span', { class: 'via' }, ` via ${frameParts(via).name}`)),
    list,
    frames.length > shown && more);
}
