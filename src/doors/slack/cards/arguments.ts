import type { RichTextBlock, RichTextBlockElement, RichTextElement } from "@slack/types";
import { mapText, type Json, type JsonObject } from "../../../core/json.ts";
import { clip } from "../../../core/words.ts";
import { paragraph, preformatted, richText, span } from "../rich-blocks.ts";
import { reveal, spell } from "../text/wire.ts";

/** What fits on a card. The rest is behind its Details button. */
const CARD = { arguments: 15, each: 500, all: 2500 };
const ONE_LINE = 80;

export type Mask = (text: string) => string;

export interface Shown {
  name: string;
  value: string;
}

/** Each argument as text, complete except for what `mask` removes. */
export function showArguments(args: JsonObject, mask: Mask): Shown[] {
  const show = (text: string): string => spellLookAlikes(mask(text));
  return Object.entries(args).map(([name, value]) => ({
    name: reveal(/^[^\s"=:]+$/.test(name) ? show(name) : JSON.stringify(show(name))),
    value: reveal(showValue(mapText(value ?? null, show))),
  }));
}

/** In a Latin word, a Cyrillic or Greek letter can be mistaken for a Latin one, so it is spelled out. The μ of units is left. */
export function spellLookAlikes(text: string): string {
  return text.replace(/\p{L}+/gu, (word) =>
    /[a-z]/i.test(word) ? word.replace(/(?!μ)[\p{sc=Cyrillic}\p{sc=Greek}]/gu, spell) : word,
  );
}

/** Whether `mask` changes any of a value. */
export function isMasked(value: Json, mask: Mask): boolean {
  return JSON.stringify(mapText(value, mask)) !== JSON.stringify(value);
}

/** Text is shown bare, unless it could be mistaken for another value or has spaces at its ends. */
function showValue(value: Json): string {
  if (typeof value !== "string")
    return JSON.stringify(value, null, JSON.stringify(value).length > ONE_LINE ? 2 : 0);
  const unclear = /^(?:$|\s|["[{]|(?:true|false|null|-?[\d.e+-]+)$)/.test(value) || /[^\S\n]$/.test(value);
  return unclear || /^[^\n]*\n+$/.test(value) ? JSON.stringify(value) : value;
}

export function argumentElements(
  { name, value }: Shown,
  notes: RichTextElement[] = [],
): RichTextBlockElement[] {
  const label = span(`${name}: `, "bold");
  return value.length > ONE_LINE || value.includes("\n")
    ? [paragraph(label, ...notes), preformatted(value)]
    : [paragraph(label, span(value, "code"), ...notes)];
}

/** The arguments for a card, and whether any had to be cut. */
export function argumentsBlock(
  args: JsonObject,
  mask: Mask,
  notesOn: (argument: string) => RichTextElement[],
): { block: RichTextBlock; cut: boolean } {
  const all = showArguments(args, mask);
  const listed = all.slice(0, CARD.arguments);
  const room = Math.min(CARD.each, Math.floor(CARD.all / Math.max(1, listed.length)));
  const fitted = listed.map(({ name, value }) => ({ name: clip(name, ONE_LINE), value: clip(value, room) }));
  const cut = all.some(
    ({ name, value }, index) => name !== fitted[index]?.name || value !== fitted[index]?.value,
  );
  const none = paragraph(span("No arguments", "italic"));
  const keys = Object.keys(args);
  const elements = fitted.flatMap((each, index) => argumentElements(each, notesOn(keys[index] ?? "")));
  return { block: richText(...(all.length > 0 ? elements : [none])), cut };
}

export function isOnCard(args: JsonObject, argument: string): boolean {
  return Object.keys(args).indexOf(argument) < CARD.arguments;
}

/** The arguments on one line, for lists. */
export function argumentsLine(args: JsonObject, mask: Mask): string {
  return showArguments(args, mask)
    .map(
      ({ name, value }) =>
        `${name}=${/\s/.test(value) && !/^["[{]/.test(value) ? JSON.stringify(value) : value.replace(/\n\s*/g, " ")}`,
    )
    .join(" ");
}
