import { z } from "zod";
import { attribution } from "../../call.ts";
import type { FiledTicket, CallContext, Ticket } from "../operations.ts";
import { required } from "../required.ts";
import { callMarker, confirmWrite } from "../confirm-write.ts";
import { connectGitHub } from "./github-api.ts";

const DAY = 86_400_000;

const issueSchema = z.object({
  number: z.number(),
  html_url: z.string(),
  body: z.string().nullish(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform((label) => label.name)])),
});

export async function fileTicket(
  context: CallContext,
  { title, description, severity }: Ticket,
): Promise<FiledTicket> {
  const { github_repo: repo, labels: configured } = required(context.settings.tickets, "tickets");
  const api = connectGitHub(context);
  const path = `/repos/${repo}/issues`;
  const marker = `<!-- ${callMarker(context.call)} -->`;
  const labels = [...configured, severity];

  // The list, because search lags behind writes.
  const find = async () => {
    const since = new Date(Date.now() - DAY).toISOString().replace(/\.\d+/, "");
    const query = { state: "all", sort: "created", direction: "desc", since, per_page: 100 };
    return (await api.get(path, z.array(issueSchema), query)).find((issue) => issue.body?.endsWith(marker));
  };
  const body = `${codeBlock(`${description}\n\n${attribution(context.call)}`.trim())}\n\n${marker}`;
  const issue =
    (await find()) ??
    (await confirmWrite(() => api.write("POST", path, { title, body, labels }, issueSchema), find));

  const kept = issue.labels.map((label) => label.toLowerCase());
  const dropped = labels.filter((label) => !kept.includes(label.toLowerCase())).join(", ");
  const note = dropped ? `GitHub dropped the labels ${dropped}; the token needs push access.` : null;
  return { id: issue.number, tracker: repo, url: issue.html_url, note };
}

/** In a code block, text can mention nobody and load no image. */
function codeBlock(text: string): string {
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const ticks = "`".repeat(longest + 1);
  return `${ticks}text\n${text}\n${ticks}`;
}
