// Builds elements. Strings only ever become text nodes or attribute values, never markup.
import { number } from "./words.js";

/** @typedef {Node | string | false | undefined} Child What is false or undefined is left out. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  fill(node, children);
  return node;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
}

/**
 * @param {string} classes
 * @param {...Child} children
 */
export function span(classes, ...children) {
  return element("span", { class: classes }, ...children);
}

/**
 * @param {Child} label
 * @param {() => void} act
 */
export function button(label, act, classes = "") {
  const node = element("button", { type: "button", class: classes }, label);
  node.addEventListener("click", act);
  return node;
}

/**
 * "a, b and 7 more", where the last words are a button that shows the rest.
 * @param {string[]} names
 * @param {number} most
 * @param {number} total It is more than the names if the page was not given all.
 * @returns {Child} Nothing if there are none.
 */
export function shorten(names, most, total = names.length) {
  /** @param {number} shown */
  const more = (shown) => `${shown > 0 ? "and " : ""}${number(total - shown)} more`;
  const all = [names.join(", "), total > names.length && more(names.length)].filter(Boolean);
  if (names.length <= most) return all.join(" ");
  const list = element("span", { tabindex: "-1" }, `${names.slice(0, most).join(", ")} `);
  function open() {
    fill(list, [all.join(" ")]);
    list.focus();
  }
  list.append(button(more(most), open, "link"));
  return list;
}

/**
 * The parts that there are, with `separator` between them.
 * @param {Child[]} parts
 * @param {string} separator
 * @returns {Child} Nothing if there are none.
 */
export function joined(parts, separator) {
  const present = parts.filter(Boolean);
  const children = present.flatMap((part, i) => (i > 0 ? [separator, part] : [part]));
  return present.length > 0 && span("", ...children);
}

/**
 * A button that shows and hides something.
 * @param {Child} label
 * @param {(open: boolean) => void} show Also called at once, if it starts open.
 */
export function disclosure(label, show, open = false) {
  const node = button(label, () => set(node.ariaExpanded !== "true"), "disclosure");
  /** @param {boolean} value */
  function set(value) {
    node.ariaExpanded = String(value);
    show(value);
  }
  node.ariaExpanded = "false";
  if (open) set(true);
  return node;
}

/**
 * After Back, a browser would put the old value into a field without telling its listeners, and
 * the field would disagree with what the page shows. This one always starts as it was made.
 * @param {Record<string, string>} attributes
 */
export function field(attributes) {
  return element("input", { ...attributes, autocomplete: "off" });
}

/**
 * One of a group of radio buttons.
 * @param {string} group
 * @param {Child} label
 * @param {boolean} checked
 * @param {() => void} choose
 */
export function choice(group, label, checked, choose) {
  const input = field({ type: "radio", name: group });
  input.checked = checked;
  input.addEventListener("change", choose);
  return element("label", { class: "choice" }, input, label);
}

/**
 * @param {string} id
 * @param {string} heading
 * @param {Child} lead
 * @param {...Child} children
 */
export function section(id, heading, lead, ...children) {
  return element(
    "section",
    { id, "aria-labelledby": `${id}-heading` },
    element("h2", { id: `${id}-heading` }, heading),
    lead && element("p", { class: "lead" }, lead),
    ...children,
  );
}

/**
 * Shows the first items in `parent`, and further ones each time that a button is pressed.
 * @template Item
 * @param {Element} parent
 * @param {Item[]} items
 * @param {{size: number, show: (item: Item) => Node, hold: (more: Node) => Element}} how
 *     `hold` puts the button in something that may stand in `parent`.
 */
export function inPortions(parent, items, { size, show, hold }) {
  let shown = 0;
  const more = button("", next, "link");
  const holder = parent.appendChild(hold(more));
  function next() {
    holder.before(...items.slice(shown, shown + size).map(show));
    shown += size;
    const left = items.length - shown;
    more.textContent = `Show ${number(Math.min(left, size))} more of ${number(left)}`;
    if (left <= 0) holder.remove();
  }
  next();
}
