const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

/** Text that Slack will show as it is, in `mrkdwn` or a message's `text`. */
export function escape(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** A name, as inline code that it cannot close. */
export function code(text: string): string {
  return `\`${escape(reveal(text).replace(/[`\n]/g, spell))}\``;
}

/** A character by its number. */
export function spell(char: string): string {
  return `⟨U+${(char.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}⟩`;
}

/** Spells out the characters that are invisible, or that change how their neighbours look. */
export function reveal(text: string): string {
  return text.replace(/(?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu, spell);
}

/** Undoes `escape`. */
export function unescape(text: string): string {
  return text.replace(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);
}

/** A message's text as its author typed it, before Slack made links and entities in it. */
export function asTyped(wire: string): string {
  return unescape(
    wire.replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_token, target: string, label?: string) =>
      tokenAsTyped(target, label),
    ),
  );
}

function tokenAsTyped(target: string, label = ""): string {
  if (target.startsWith("@")) return target;
  if (target.startsWith("#")) return label ? `#${label}` : target;
  if (target.startsWith("!")) return label || `@${target.slice(1).replace("subteam^", "")}`;
  if (label === "") return target.replace(/^mailto:/, "");
  // Slack links whatever looks like a host, an address or a number, and shortens the label of a pasted URL.
  if (target === `http://${label}` || /^(?:mailto|tel):/.test(target)) return label;
  return target.includes(label.split("…", 1)[0] ?? "") && /[./]/.test(label)
    ? target
    : `${label} (${target})`;
}
