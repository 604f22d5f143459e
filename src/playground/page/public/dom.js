/**
 * Content for an element. Lists are flattened, and `false`, `null` and `undefined` are skipped.
 * @typedef {Node | string | number | false | null | undefined | Children} Child
 * @typedef {Child[]} Children
 */

/**
 * A function is an event listener, named like `onclick`. `false` and `undefined` omit the attribute.
 * @typedef {Record<string, string | number | boolean | undefined | EventListener>} Attributes
 */

/**
 * One render function for each `type` in a union, so that a new type without one fails to compile.
 * @template {{ type: string }} Union
 * @template {unknown[]} [Rest=[]]
 * @typedef {{ [Type in Union["type"]]: (item: Extract<Union, { type: Type }>, ...rest: Rest) => Child }} Renderers
 */

/** @type {(child: Child) => (Node | string)[]} */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  if (typeof child === "number") return [String(child)];
  return child ? [child] : [];
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Children} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...flatten(children));
  return element;
}

/**
 * Builds an element. Strings become text nodes, so nothing that a message says is ever markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Children} children
 */
export const h = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Children} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Finds an element that must exist.
 * @param {string} selector
 * @param {ParentNode} parent
 */
export function $(selector, parent = document) {
  const element = parent.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`The page has no ${selector}.`);
  return element;
}

/**
 * Makes `nodes` the children of `parent` without moving those that stay, so they keep their focus.
 * @param {Element} parent
 * @param {Element[]} nodes
 */
export function setChildren(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of Array.from(parent.children)) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = node.nextElementSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * Wraps `draw` so that it runs only when its arguments differ from last time.
 * @template {unknown[]} Values
 * @param {(...values: Values) => void} draw
 * @returns {(...values: Values) => void}
 */
export function whenChanged(draw) {
  let last = "";
  return (...values) => {
    const key = JSON.stringify(values);
    if (key === last) return;
    last = key;
    draw(...values);
  };
}

const ICONS = {
  attach: "M20 11.5 12 19.5a5 5 0 0 1-7-7l8.5-8.5a3.3 3.3 0 0 1 4.7 4.7L9.8 17a1.7 1.7 0 0 1-2.4-2.4L15 7",
  channel: "M5 9h15M4 15h15M10.5 4l-2 16M15.5 4l-2 16",
  close: "M6 6l12 12M18 6 6 18",
  complete: "m5 12.5 4.5 4.5L19 7.5",
  error: "M12 5v9M12 18.5v.5",
  eye: "M2.5 12S6 5.5 12 5.5 21.5 12 21.5 12 18 18.5 12 18.5 2.5 12 2.5 12ZM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5",
  file: "M14 3H6v18h12V7ZM14 3v4h4M9 13h6M9 17h4",
  group: "M6 11h12v9H6ZM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  home: "m4 11 8-7 8 7v9h-5.5v-6h-5v6H4Z",
  im: "M4 5h16v11h-9l-4.5 4v-4H4Z",
  in_progress: "M12 4a8 8 0 1 1-8 8",
  menu: "M4 7h16M4 12h16M4 17h16",
  pending: "M12 5a7 7 0 1 0 0 14 7 7 0 0 0 0-14",
  play: "M8 5.5v13l10.5-6.5Z",
  send: "M12 19V5M6 11l6-6 6 6",
};

/** @typedef {keyof typeof ICONS} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  svg(
    "svg",
    { class: `icon ${name}-icon`, viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );

/**
 * @param {IconName} name
 * @param {string} label
 * @param {Attributes} attributes
 */
export const iconButton = (name, label, attributes) =>
  h(
    "button",
    { type: "button", class: "icon-button", "aria-label": label, title: label, ...attributes },
    icon(name),
  );
