import { h } from "../dom.js";
import { emojify } from "./emoji.js";
import { renderToken, unescape, withTokens } from "./tokens.js";

const TAGS = { "*": "strong", _: "em", "~": "s" };
const SPAN =
  /<[^<>\n]+>|`([^`\n]+)`|(?<![\p{L}\d])([*_~])(?=\S)((?:<[^<>\n]+>|`[^`\n]+`|[^<`\n])+?)\2(?![\p{L}\d])/gu;

function inline(text) {
  const nodes = [];
  let position = 0;
  for (const { 0: whole, 1: code, 2: mark, 3: inner, index } of text.matchAll(SPAN)) {
    nodes.push(emojify(unescape(text.slice(position, index))));
    if (code) nodes.push(h("code", {}, withTokens(code)));
    else nodes.push(mark ? h(TAGS[mark], {}, inline(inner)) : renderToken(whole));
    position = index + whole.length;
  }
  return [...nodes, emojify(unescape(text.slice(position)))];
}

const withQuotes = (text) =>
  text
    .split(/((?:^(?:>|&gt;).*\n?)+)/m)
    .map((part, index) =>
      index % 2 ? h("blockquote", {}, inline(part.replace(/^(>|&gt;) ?/gm, ""))) : inline(part),
    );

/** Draws Slack's own markup, which is not Markdown. */
export const renderMrkdwn = (text) =>
  text
    .split(/\n?```\n?([^]+?)\n?```\n?/)
    .map((part, index) => (index % 2 ? h("pre", {}, withTokens(part)) : withQuotes(part)));

export function renderText(object) {
  if (object?.type === "mrkdwn") return renderMrkdwn(object.text);
  return object && (object.emoji === false ? object.text : emojify(object.text));
}
