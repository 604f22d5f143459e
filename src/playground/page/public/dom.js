function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Builds an element. Strings become text nodes, so nothing that a message says is ever markup. */
export const h = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const $ = (selector) => document.querySelector(selector);

/** Makes `nodes` the children of `parent` without moving those that stay, so they keep their focus. */
export function setChildren(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of Array.from(parent.children)) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = next.nextElementSibling;
    else parent.insertBefore(node, next);
  }
}

/** Wraps `draw` so that it runs only when its arguments differ from last time. */
export function whenChanged(draw) {
  let last;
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
  pending: "M12 5a7 7 0 1 0 0 14 7 7 0 0 0 0-14",
  play: "M8 5.5v13l10.5-6.5Z",
  send: "M12 19V5M6 11l6-6 6 6",
};

export const icon = (name) =>
  svg(
    "svg",
    { class: `icon ${name}-icon`, viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );

export const iconButton = (name, label, attributes) =>
  h(
    "button",
    { type: "button", class: "icon-button", "aria-label": label, title: label, ...attributes },
    icon(name),
  );
