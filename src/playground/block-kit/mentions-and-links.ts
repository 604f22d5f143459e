import type { Content } from "./blocks.ts";
import { parseWireText } from "./wire-text.ts";

/** Whom a message would notify, and whether it holds a link that Slack could fetch. */
export interface MentionsAndLinks {
  pings: string[];
  hasLinks: boolean;
}

const BROADCASTS = new Set(["here", "channel", "everyone"]);
const ATTACHMENT_TEXT = ["pretext", "text", "footer"] as const;

export function findMentionsAndLinks(
  content: Content,
  linkNames: boolean,
  idOfName: (name: string) => string | undefined,
): MentionsAndLinks {
  const pings = new Set<string>();
  let hasLinks = false;

  function scan(text: string, automatic: { names: boolean; links: boolean }): void {
    parseWireText(text).forEach(visit);
    if (automatic.links && /https?:\/\//.test(text)) hasLinks = true;
    if (!automatic.names) return;
    for (const [, name = ""] of text
      .replace(/<[@!#][^<>]*>/g, "")
      .matchAll(/(?<![^\W_])@([a-z\d]+(?:[._-][a-z\d]+)*)/gi)) {
      const target = BROADCASTS.has(name) ? name : idOfName(name);
      if (target) pings.add(target);
    }
  }

  function visit(value: unknown): void {
    if (typeof value !== "object" || value === null) return;
    const node = value as Record<string, unknown>;
    const parsed = node.verbatim !== true;
    if (node.type === "mrkdwn" || node.type === "markdown")
      scan(String(node.text), { names: parsed, links: parsed });
    else if (node.type === "user") pings.add(String(node.user_id));
    else if (node.type === "usergroup") pings.add(String(node.usergroup_id));
    else if (node.type === "broadcast") pings.add(String(node.range));
    else if (node.type === "link") hasLinks ||= String(node.url).startsWith("http");
    else Object.values(node).forEach(visit);
  }

  const attached = (content.attachments ?? []).flatMap((attachment) => [
    ...ATTACHMENT_TEXT.map((key) => attachment[key]),
    ...(attachment.fields ?? []).map(({ value }) => value),
  ]);
  for (const text of [content.text, ...attached]) if (text) scan(text, { names: linkNames, links: true });
  visit([content.blocks, content.attachments]);
  return { pings: [...pings], hasLinks };
}
