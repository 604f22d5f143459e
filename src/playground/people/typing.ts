import { escapeText } from "../block-kit/wire-text.ts";
import type { Directory } from "../workspace/directory.ts";

/** Slack links any name that ends like a domain, and so also `notes.md`, `deploy.sh` and `main.py`. */
const ENDINGS = "com|org|net|edu|gov|io|co|ai|app|dev|cloud|info|us|uk|de|md|sh|py|rs|zip";

const TOKENS = new RegExp(
  [
    String.raw`(?<url>\bhttps?://[^\s<>"“”|]*[^\s<>"“”|.,;:!?)'’\x60])`,
    String.raw`(?<![\w.+-])(?<email>[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)+)`,
    String.raw`(?<![\w@./-])(?<host>(?:[a-z\d-]+\.)+(?:${ENDINGS})(?![\w-]|\.\w)(?:/[\w/-]*)?)`,
    String.raw`(?<!\w)@(?<name>\w+(?:[.-]\w+)*)`,
    String.raw`(?<!\w)#(?<channel>[\w-]+)`,
    "[&<>]",
  ].join("|"),
  "gi",
);

function mention(directory: Directory, name: string): string | undefined {
  if (["here", "channel", "everyone"].includes(name)) return `<!${name}>`;
  const id = directory.idOfName(name);
  return id && (directory.groups.has(id) ? `<!subteam^${id}|@${name}>` : `<@${id}>`);
}

/** Turns what a person types into Slack's wire text. */
export function encodeTyped(directory: Directory, typed: string): string {
  return typed.replace(TOKENS, (match: string, ...rest: unknown[]) => {
    const { url, email, host, name, channel } = rest.at(-1) as Record<string, string | undefined>;
    if (url) return `<${escapeText(url)}>`;
    if (email) return `<mailto:${email}|${email}>`;
    if (host) return `<http://${host}|${host}>`;
    if (name) return mention(directory, name) ?? match;
    const known = channel && directory.channelNamed(channel);
    return known ? `<#${known.id}|${known.name}>` : escapeText(match);
  });
}
