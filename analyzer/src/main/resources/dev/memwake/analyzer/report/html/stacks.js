// Frames, stacks and holders. Their text stays in Java's usual form, so an IDE links what is copied.

const FRAMES_SHOWN = 8;
const LIBRARY_FRAMES_SHOWN = 3;

/**
 * Splits "a.b.C.d(C.java:1)" into "a.b.", "C.d" and "(C.java:1)". A native symbol stays whole.
 * A holder's step "in a a.b.C" ends in a class, which is then the name.
 * @param {string} text
 */
function frameParts(text) {
  const bracket = text.lastIndexOf('(');
  const method = bracket < 0 ? text : text.slice(0, bracket);
  const isNative = /::|@/.test(method);
  const classEnd = method.startsWith('in a ') ? method.length : method.lastIndexOf('.');
  const start = isNative ? 0 : method.lastIndexOf('.', classEnd - 1) + 1;
  return { scope: method.slice(0, start), name: method.slice(start), place: text.slice(method.length) };
}

/** @param {string} text */
function frameView(text) {
  const { scope, name, place } = frameParts(text);
  return el('code', { class: 'frame' },
    el('span', { class: 'scope' }, breakable(scope)), el('wbr'),
    el('span', { class: 'name' }, breakable(name)), el('wbr'),
    el('span', { class: 'place' }, breakable(place)));
}

/**
 * Lets a long name break after a dot, rather than inside a word or a line number.
 * @param {string} text
 */
function breakable(text) {
  return text.split(/(?<=\.)/).flatMap((piece, i) => (i > 0 ? [el('wbr'), piece] : [piece]));
}

/**
 * Such as "C.d:1", as a box in the flame graph has it.
 * @param {string} text
 */
function frameLabel(text) {
  const { name, place } = frameParts(text);
  return name + (place.match(/:\d+/)?.[0] ?? '');
}

/**
 * What a search for a frame may say.
 * @param {Frame} frame
 */
function searchText(frame) {
  const { text } = page.frames[frame];
  return `${text} ${frameLabel(text)}`;
}

/**
 * @param {Child[]} title
 * @param {Frame[]} frames from the site to its oldest caller
 * @param {Frame[]} through those above the site. Unless a library's are among them, only the last is named.
 */
function stackView(title, frames, through = []) {
  const all = [...through, ...frames];
  const isOwn = (/** @type {Frame} */ frame) => page.frames[frame].own;
  const inLibrary = through.some(isOwn);
  // A native stack has its C frames first, and none cut off above them.
  const site = through.length || Math.max(0, frames.findIndex(isOwn));
  const items = (/** @type {number} */ from, /** @type {number} */ to) => all.slice(from, to).map((frame, i) => {
    const look = from + i === site ? 'site' : from + i > site && isOwn(frame) ? '' : 'library';
    return el('li', { class: look }, frameView(page.frames[frame].text));
  });
  const first = Math.max(0, through.length - (inLibrary ? LIBRARY_FRAMES_SHOWN : 0));
  const list = el('ol', {}, items(first, site + FRAMES_SHOWN));
  const showAll = () => {
    list.replaceChildren(...items(0, all.length));
    more.remove();
    list.tabIndex = -1;
    list.focus();
  };
  const more = button(`Show all ${all.length} frames`, showAll, 'link');
  const copy = button('Copy', async () => {
    try {
      await navigator.clipboard.writeText(all.map((frame) => `\tat ${page.frames[frame].text}\n`).join(''));
      copy.textContent = 'Copied';
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      showAll();
      getSelection()?.selectAllChildren(list);
      copy.textContent = 'Selected, to copy by key';
    }
  }, 'link copy');
  const via = !inLibrary && through.length > 0 && frameParts(page.frames[through[through.length - 1]].text).name;
  return el('div', { class: 'stack' },
    el('h4', {}, title, via && el('span', { class: 'via' }, ` via ${via}`)),
    list,
    el('p', { class: 'stack-foot' }, list.children.length < all.length && more, copy));
}

/**
 * @param {Child[]} title
 * @param {string[] | null} steps none if the blocks are lost, and null if their holder is not known
 */
function holderView(title, steps) {
  return el('div', { class: 'stack holder' },
    el('h4', {}, title),
    steps?.length
      ? el('ol', {}, steps.map((step) => el('li', {}, frameView(step))))
      : el('p', {}, steps ? 'Nothing: it is lost.' : 'Not known.'));
}
