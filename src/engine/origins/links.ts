import { Lexer, marked } from "marked";
import type { Run, Thread } from "../../core/thread.ts";
import { codeBlock } from "../../core/words.ts";
import type { EngineDeps } from "../deps.ts";
import { Conversation } from "./conversation.ts";
import { givenTo } from "./trace.ts";

/** What Slack makes a link of by itself: a URL, or a host that has a path or a well-known ending. */
const BARE = String.raw`(?:\b(?:[a-z]{2,12}:\/\/|mailto:|www\.)|(?<![\w./@+-])(?:[\w.+-]{1,64}@)?(?:[a-z\d-]{1,63}\.){1,10}(?:[a-z]{2,24}(?=[/?]\w)|(?:com|net|org|io|co|dev|app|info|xyz)\b))[^\s<>\`|]*`;

const LINKS = new RegExp(
  [
    /(?<code>^ *(?<fence>`{3,}|~{3,})[^]*?^ *\k<fence>|(?<!`)(?<ticks>`{1,3})[^`\n]+\k<ticks>)/.source,
    /!?\[(?<label>[^[\]\n]{0,500})\]\(\s*<?(?<target>(?:[^\s()<>]|\([^\s()]*\))+)>?(?:\s+"[^"\n]*")?\s*\)/
      .source,
    /^ {0,3}\[(?<name>[^[\]\n]{1,100})\]: *<?(?<defined>[a-z]+:[^\s<>]+)>?/.source,
    /<(?<angled>[a-z]{2,12}:[^\s<>|]+)(?:\|[^<>\n]*)?>/.source,
    `(?<bare>${BARE})`,
  ].join("|"),
  "gim",
);
type Groups = Record<string, string>;
const MAY_LINK = new RegExp(String.raw`\]\(|\]:|<[a-z]+:|${BARE}`, "i");

/** Past this many in one answer, a link counts as supplied by nobody. */
const MOST_LINKS = 500;

/** A model's text, with each link that no message or result supplied written out as code. A click could send data in it. */
export async function withoutMadeUpLinks(
  { store, agents }: EngineDeps,
  { thread, run }: { thread: Thread; run: Run },
  text: string,
): Promise<string> {
  if (!MAY_LINK.test(text)) return text;
  const conversation = Conversation.of(thread);
  const passages = [...conversation.passages(), ...givenTo(run, agents)];
  await conversation.load(store, passages);
  const known = new Map<string, boolean>();
  return disarmLinks(text, (link) => {
    const address = link.replace(/^mailto:/i, "");
    if (!known.has(address) && known.size < MOST_LINKS)
      known.set(address, conversation.find(passages, address).length > 0);
    return known.get(address) === true;
  });
}

/** An answer that is still being written is shown only up to its first link. */
export function beforeFirstLink(draft: string): string {
  return draft.slice(0, MAY_LINK.exec(draft)?.index);
}

export function disarmLinks(markdown: string, isKnown: (link: string) => boolean): string {
  const shown = (link: string): string => `\`${link.replaceAll("`", "%60")}\``;
  const disarm = (text: string): string =>
    text.replace(LINKS, (whole, ...rest) => {
      const { code, label, target, name, defined, angled, bare } = rest.at(-1) as Partial<Groups>;
      const link = target ?? defined ?? angled ?? (bare && withoutPunctuation(bare));
      if (code || !link || isKnown(link)) return whole;
      if (bare) return shown(link) + bare.slice(link.length);
      if (name) return `\\[${name}\\]: ${shown(link)}`;
      return label && label !== link ? `${disarm(label)} (${shown(link)})` : shown(link);
    });
  const disarmed = disarm(markdown);
  // Markdown has more ways to write a link than a pattern knows, so a parser has the last word.
  return hasUnknownLink(disarmed, isKnown) ? codeBlock(markdown) : disarmed;
}

function withoutPunctuation(link: string): string {
  const closing = link.includes("(") ? /[.,;:!?*_~"'\]]{1,9}$/ : /[.,;:!?*_~"'\])]{1,9}$/;
  return link.replace(closing, "");
}

function hasUnknownLink(markdown: string, isKnown: (link: string) => boolean): boolean {
  let found = false;
  try {
    void marked.walkTokens(Lexer.lex(markdown), (token) => {
      if (token.type !== "link" && token.type !== "image") return;
      const href = String(token.href);
      // A plain address says in full where it goes, and carries nothing.
      const isAddress = href === `mailto:${token.raw}`;
      found ||= !isAddress && !isKnown(href) && !isKnown(withoutPunctuation(href));
    });
  } catch {
    // It is nested too deeply.
    return true;
  }
  return found;
}
