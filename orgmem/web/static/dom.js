// Building elements. A string child always becomes a text node, so nothing in a record is ever read as markup.

export const h = (tag, ...parts) => build(document.createElement(tag.split(".")[0]), tag, parts);
export const svg = (tag, ...parts) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag.split(".")[0]), tag, parts);

/** Replace an element's children. Lists are flattened; false, null, "" and 0 are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** As `h`, for people's words: `lang` picks the right glyphs, line breaks and voice. */
export function words(tag, ...parts) {
  const element = h(tag, ...parts);
  const lang = languageOf(element.textContent);
  if (lang) element.lang = lang;
  return element;
}

export function languageOf(text) {
  if (/[\p{sc=Hiragana}\p{sc=Katakana}]/u.test(text)) return "ja";
  if (/\p{sc=Hangul}/u.test(text)) return "ko";
  return /\p{sc=Han}/u.test(text) ? "zh" : null;
}

/** Text with its highlights marked. The server counts code points, where a string's indexes count UTF-16 units. */
export function highlighted({ text, highlights }) {
  const characters = [...text];
  const parts = [];
  let position = 0;
  for (const [start, end] of highlights) {
    if (end <= position) continue;
    if (start > position || !parts.length) parts.push(characters.slice(position, start).join(""), h("mark"));
    parts.at(-1).append(characters.slice(Math.max(start, position), end).join("")); // spans that touch share a mark
    position = end;
  }
  return [...parts, characters.slice(position).join("")];
}

let lastId = 0;
export const uniqueId = () => `element-${++lastId}`;

// `tag` may carry classes, as in "a.button.primary". A plain object in first place holds attributes and listeners.
function build(element, tag, parts) {
  const classes = tag.split(".").slice(1).filter(Boolean);
  if (classes.length) element.classList.add(...classes);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, parts);
}
