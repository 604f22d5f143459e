import { h } from "../dom.js";
import { emojify } from "./emoji.js";
import { renderToken, unescape, withTokens } from "./tokens.js";

/** @import { TextObject } from "../../../block-kit/composition.ts" */
/** @import { Child } from "../dom.js" */

/** @type {Record<string, keyof HTMLElementTagNameMap>} */
const TAGS = { "*": "strong", _: "em", "~": "s" };
const SPAN =
  /<[^<>\n]+>|`([^`\n]+)`|(?<![\p{L}\d])([*_~])(?=\S)((?:<[^<>\n]+>|`[^`\n]+`|[^<`\n])+?)\2(?![\p{L}\d])/gu;

/** @type {(text: string) => Child} */
function inline(text) {
  const nodes = [];
  let position = 0;
  for (const { 0: whole, 1: code, 2: mark = "", 3: inner = "", index } of text.matchAll(SPAN)) {
    nodes.push(emojify(unescape(text.slice(position, index))));
    const tag = TAGS[mark];
    if (code) nodes.push(h("code", {}, withTokens(code)));
    else nodes.push(tag ? h(tag, {}, inline(inner)) : renderToken(whole));
    position = index + whole.length;
  }
  return [...nodes, emojify(unescape(text.slice(position)))];
}

/** @param {string} text */
const withQuotes = (text) =>
  text
    .split(/((?:^(?:>|&gt;).*\n?)+)/m)
    .map((part, index) =>
      index % 2 ? h("blockquote", {}, inline(part.replace(/^(>|&gt;) ?/gm, ""))) : inline(part),
    );

/**
 * Draws Slack's own markup, which is not Markdown.
 * @param {string} text
 */
export const renderMrkdwn = (text) =>
  text
    .split(/\n?```\n?([^]+?)\n?```\n?/)
    .map((part, index) => (index % 2 ? h("pre", {}, withTokens(part)) : withQuotes(part)));

/** @param {TextObject | undefined} object */
export function renderText(object) {
  if (object?.type === "mrkdwn") return renderMrkdwn(object.text);
  return object && (object.emoji === false ? object.text : emojify(object.text));
}
