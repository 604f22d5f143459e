import { h } from "../dom.js";
import { emojify } from "./emoji.js";
import { Lexer } from "./marked.js";
import { renderTable } from "./table.js";
import { link, unescape, withTokens } from "./tokens.js";

/** @import { MarkedToken, Token } from "marked" */
/** @import { Child, Renderers } from "../dom.js" */

/** @param {string} text */
const prose = (text) => withTokens(text, (plain) => emojify(unescape(plain)));
/** @type {(token: { text: string, tokens?: Token[] }) => Child} */
const inner = (token) => (token.tokens ? draw(token.tokens) : prose(token.text));
/** @type {(tag: keyof HTMLElementTagNameMap) => typeof inner} */
const wrap = (tag) => (token) => h(tag, {}, inner(token));

/** @type {Partial<Renderers<MarkedToken>>} */
const TOKENS = {
  blockquote: wrap("blockquote"),
  br: () => h("br"),
  checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  code: ({ text }) => h("pre", {}, text),
  codespan: ({ text }) => h("code", {}, text),
  def: () => "",
  del: wrap("s"),
  em: wrap("em"),
  escape: ({ text }) => text,
  heading: wrap("h3"),
  hr: () => h("hr"),
  image: ({ href, text }) => link(href, text || href),
  link: (token) => link(token.href, inner(token)),
  list: ({ ordered, start, items }) =>
    h(ordered ? "ol" : "ul", { start: ordered && start }, items.map(wrap("li"))),
  paragraph: wrap("p"),
  space: () => "",
  strong: wrap("strong"),
  table: ({ header, rows, align }) =>
    renderTable(
      [header, ...rows].map((row) => row.map(inner)),
      align,
    ),
  text: inner,
};

/** @type {(tokens: Token[]) => Child} */
const draw = (tokens) =>
  tokens.map((token) => {
    const render = /** @type {Record<string, (token: Token) => Child>} */ (TOKENS)[token.type];
    return render?.(token) ?? prose(token.raw);
  });

/** @param {string} text */
export const renderMarkdown = (text) =>
  h("div", { class: "markdown" }, draw(Lexer.lex(text, { gfm: true, breaks: true })));
