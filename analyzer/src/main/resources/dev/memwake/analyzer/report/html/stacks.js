// Frames, stacks and holders. Their text stays in Java's usual form, so an IDE links what is copied.

const FRAMES_SHOWN = 8;
const LIBRARY_FRAMES_SHOWN = 3;
const C_FRAMES_SHOWN = 6;
const COPIED_MILLIS = 2000;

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
    el('span', { class: 'place' }, place));
}

/**
 * Lets a long name break after a dot, rather than inside a word.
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

/** What a search for a frame may say. */
const frameSearchText = cached((/** @type {string} */ text) => `${text} ${frameLabel(text)}`.toLowerCase());

const searchTextOf = cached((/** @type {Frame} */ frame) => frameSearchText(page.frames[frame].text));

/**
 * Shows the site and its nearest callers. Above the site it shows the newest C frames, which did
 * the allocation or the access, and the frames by which the site entered a library.
 * @param {Child[]} title
 * @param {Frame[]} frames from the site to its oldest caller
 * @param {Frame[]} through those above the site. If all are the JDK's or an allocator's, only the last is named.
 */
function stackView(title, frames, through = []) {
  const all = [...through, ...frames];
  const known = all.map((frame) => page.frames[frame]);
  // A stack from async-profiler has its C frames first, and none cut off above them.
  const site = through.length || Math.max(0, known.findIndex((frame) => frame.own));
  const inLibrary = through.length === 0 || known.slice(0, site).some((frame) => frame.own || frame.inC);
  const shown = known.map((frame, i) =>
    (frame.inC && i < C_FRAMES_SHOWN) || (i >= site - (inLibrary ? LIBRARY_FRAMES_SHOWN : 0) && i < site + FRAMES_SHOWN));

  const list = el('ol');
  const draw = () => {
    list.replaceChildren(...known.flatMap(({ text, own, inC }, i) => {
      if (!shown[i]) return shown[i - 1] && shown.includes(true, i) ? el('li', { class: 'skipped' }, '…') : [];
      const look = i === site ? 'site' : inC ? 'native' : i > site && own ? '' : 'library';
      return el('li', { class: look }, frameView(text));
    }));
    more.hidden = !shown.includes(false);
  };
  const showAll = () => {
    shown.fill(true);
    draw();
    list.tabIndex = -1;
    list.focus();
  };
  const more = button(`Show all ${all.length} frames`, showAll, 'link');
  folds.set(more, {
    text: () => all.map(searchTextOf).join(' '),
    open: (word) => {
      all.forEach((frame, i) => { shown[i] ||= searchTextOf(frame).includes(word); });
      draw();
    },
  });
  draw();

  const copy = copyButton(() => known.map(({ text }) => `\tat ${text}\n`).join(''), () => {
    showAll();
    getSelection()?.selectAllChildren(list);
  });
  const via = !inLibrary && frameParts(known[site - 1].text).name;
  return el('div', { class: 'stack' },
    el('h4', {}, title, via && el('span', { class: 'via' }, ` via ${via}`)),
    list,
    el('p', { class: 'stack-foot' }, more, copy));
}

/**
 * @param {() => string} text
 * @param {() => void} select for a page with no clipboard, as one that is served over plain HTTP
 */
function copyButton(text, select) {
  let timer = 0;
  const copy = button('Copy', async () => {
    try {
      await navigator.clipboard.writeText(text());
      copy.textContent = 'Copied';
    } catch {
      select();
      copy.textContent = 'Selected, to copy by key';
    }
    clearTimeout(timer);
    timer = setTimeout(() => { copy.textContent = 'Copy'; }, COPIED_MILLIS);
  }, 'link copy');
  return copy;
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
