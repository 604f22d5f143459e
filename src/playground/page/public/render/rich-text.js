import { h } from "../dom.js";
import { emojify } from "./emoji.js";
import { formatDate, link, mention } from "./tokens.js";

/** @import { Inline, RichText } from "../../../block-kit/rich-text.ts" */
/** @import { Child, Renderers } from "../dom.js" */

/** @typedef {RichText["elements"][number]} Part */

/** @type {[keyof NonNullable<Inline["style"]>, keyof HTMLElementTagNameMap][]} */
const STYLE_TAGS = [
  ["code", "code"],
  ["bold", "strong"],
  ["italic", "em"],
  ["strike", "s"],
  ["underline", "u"],
];

/** @type {Renderers<Inline>} */
const SPANS = {
  broadcast: ({ range }) => mention.broadcast(range),
  channel: ({ channel_id }) => mention.channel(channel_id),
  color: ({ value }) => value,
  date: ({ timestamp, format, fallback }) => formatDate(timestamp, format, fallback),
  emoji: ({ name }) => emojify(`:${name}:`),
  link: ({ url, text }) => link(url, text ?? url),
  team: ({ team_id }) => team_id,
  text: ({ text }) => text,
  user: ({ user_id }) => mention.user(user_id),
  usergroup: ({ usergroup_id }) => mention.usergroup(usergroup_id),
};

/** @param {Inline} element */
function span(element) {
  const render = /** @type {(element: Inline) => Child} */ (SPANS[element.type]);
  return STYLE_TAGS.filter(([style]) => element.style?.[style]).reduce(
    (node, [, tag]) => h(tag, {}, node),
    render(element),
  );
}

/** @type {(tag: keyof HTMLElementTagNameMap) => (part: { elements: Inline[] }) => Child} */
const wrap = (tag) => (part) => h(tag, {}, part.elements.map(span));

/** @param {Extract<Part, { type: "rich_text_list" }>} list */
function list({ style, elements, indent = 0, offset = 0 }) {
  const node = h(style === "ordered" ? "ol" : "ul", { start: offset + 1 }, elements.map(wrap("li")));
  node.style.marginLeft = `${indent * 1.5}em`;
  return node;
}

/** @type {Renderers<Part>} */
const PARTS = {
  rich_text_list: list,
  rich_text_preformatted: wrap("pre"),
  rich_text_quote: wrap("blockquote"),
  rich_text_section: wrap("div"),
};

/** @param {RichText} block */
export const renderRichText = ({ elements }) =>
  h(
    "div",
    { class: "text" },
    elements.map((part) => /** @type {(part: Part) => Child} */ (PARTS[part.type])(part)),
  );
