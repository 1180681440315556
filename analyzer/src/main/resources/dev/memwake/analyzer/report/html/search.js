// Every filter, and the flame graph's search. They read the views themselves, so that any word on
// the screen can be found, and they unfold what a view had left out if the word is there.

/**
 * What each control would show.
 * @type {WeakMap<Element, Fold>}
 */
const folds = new WeakMap();

/** @type {(label: string, changed: (words: string[]) => void) => HTMLInputElement} */
function searchBox(label, changed) {
  const input = el('input', { type: 'search', placeholder: label, 'aria-label': label, spellcheck: 'false' });
  input.addEventListener('input', () => changed(input.value.toLowerCase().match(/\S+/g) ?? []));
  return input;
}

/**
 * Whether each word is in one of the texts, which are in lower case.
 * @type {(words: string[], texts: string[]) => boolean}
 */
function hasEveryWord(words, texts) {
  return words.every((word) => texts.some((text) => text.includes(word)));
}

/**
 * What a view says, in lower case. The labels of its controls do not count.
 * @type {(node: Node, withFolded?: boolean) => string}
 */
function textIn(node, withFolded = true) {
  if (!(node instanceof Element)) return node.textContent?.toLowerCase() ?? '';
  if (node.matches('.frame')) return ` ${frameSearchText(node.textContent ?? '')} `;
  if (node.matches('wbr')) return '';
  const shown = node.matches('.link, .more') ? [] : [...node.childNodes].map((child) => textIn(child, withFolded));
  return ` ${shown.join('')} ${(withFolded && folds.get(node)?.text()) || ''} `;
}

/**
 * Unfolds as much of a view as it takes to show each word.
 * @type {(view: HTMLElement, words: string[]) => HTMLElement}
 */
function reveal(view, words) {
  for (const word of words) {
    const tried = new Set();
    const next = () => [...view.querySelectorAll('button')]
      .map((control) => folds.get(control))
      .find((fold) => !tried.has(fold) && fold?.text().includes(word));
    // What one fold shows may have folds of its own.
    for (let fold; !textIn(view, false).includes(word) && (fold = next()); tried.add(fold)) {
      fold.open(word);
    }
  }
  return view;
}

/**
 * @template Key, Value
 * @param {(key: Key) => Value} compute
 * @returns {(key: Key) => Value}
 */
function cached(compute) {
  const known = new Map();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key);
  };
}
