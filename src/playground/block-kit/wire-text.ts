import { type Inline, paragraph, type RichText } from "./rich-text.ts";

export const escapeText = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const unescapeText = (text: string): string =>
  text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

function parseToken(token: string): Inline {
  const [target = "", label] = unescapeText(token.slice(1, -1)).split("|");
  const name = target.slice(1);
  if (target.startsWith("@")) return { type: "user", user_id: name };
  if (target.startsWith("#")) return { type: "channel", channel_id: name };
  if (target.startsWith("!subteam^"))
    return { type: "usergroup", usergroup_id: name.slice("subteam^".length) };
  if (target.startsWith("!") && (name === "here" || name === "channel" || name === "everyone"))
    return { type: "broadcast", range: name };
  if (/^[a-z]+:/i.test(target)) return { type: "link", url: target, ...(label && { text: label }) };
  return { type: "text", text: token };
}

/** Splits Slack's wire text into plain runs and `<…>` tokens. */
export const parseWireText = (text: string): Inline[] =>
  text.split(/(<[^<>]+>)/).flatMap((part, index): Inline[] => {
    if (index % 2 === 1) return [parseToken(part)];
    return part ? [{ type: "text", text: unescapeText(part) }] : [];
  });

/** Slack sends what a person wrote twice: as text, and as a rich text block. */
export const blocksForText = (text: string): RichText[] | undefined =>
  text ? [{ ...paragraph(parseWireText(text)), block_id: "typed" }] : undefined;
