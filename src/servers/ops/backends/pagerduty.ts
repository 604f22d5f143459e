import { z } from "zod";
import { uniqueBy } from "../../lists.ts";
import { Api } from "../api.ts";
import type { CallContext, Responder } from "../operations.ts";
import { required } from "../required.ts";
import { confirmWrite } from "../confirm-write.ts";

const PAGE_SIZE = 100;
const MAX_PAGES = 10;

const onCallSchema = z.object({
  escalation_level: z.number(),
  end: z.string().nullable(),
  user: z.object({ summary: z.string(), email: z.string().optional() }),
});

const incidentSchema = z
  .object({
    id: z.string(),
    incident_number: z.number(),
    title: z.string(),
    status: z.enum(["triggered", "acknowledged", "resolved"]),
    urgency: z.string(),
    created_at: z.string(),
    html_url: z.string(),
  })
  .transform(({ incident_number, html_url, ...rest }) => ({
    ...rest,
    number: incident_number,
    url: html_url,
  }));

type Incident = z.output<typeof incidentSchema>;

function connect(context: CallContext): Api {
  const { url, token, from } = required(context.settings.pagerduty, "pagerduty");
  const headers = {
    authorization: `Token token=${token}`,
    accept: "application/vnd.pagerduty+json;version=2",
    ...(from && { from }),
  };
  const credentials = "pagerduty.token and pagerduty.url";
  return new Api({ name: "PagerDuty", url, headers, credentials }, context);
}

async function readAll<T>(
  context: CallContext,
  list: string,
  item: z.ZodType<T>,
  query: Record<string, string[]>,
): Promise<T[]> {
  const page = z.preprocess(
    (body: Record<string, unknown>) => ({ items: body[list], more: body.more }),
    z.object({ items: z.array(item), more: z.boolean() }),
  );
  const api = connect(context);
  const all: T[] = [];
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const place = { limit: PAGE_SIZE, offset: all.length };
    const { items, more } = await api.get(`/${list}`, page, { ...query, ...place });
    all.push(...items);
    if (!more) return all;
  }
  throw new Error(`PagerDuty has more than ${all.length} ${list} to list. Name a service.`);
}

export async function listOnCall(context: CallContext, policy: string): Promise<Responder[]> {
  const query = { "escalation_policy_ids[]": [policy], "include[]": ["users"] };
  const responders = (await readAll(context, "oncalls", onCallSchema, query))
    .sort((a, b) => a.escalation_level - b.escalation_level)
    .map(({ escalation_level: level, end: until, user }) => ({
      level,
      name: user.summary,
      slack_id: null,
      email: user.email?.toLowerCase() ?? null,
      until,
    }));
  // Someone on two schedules is listed once, where they are reached first.
  return uniqueBy(responders, ({ email, name }) => `${email} ${name}`);
}

export function listIncidents(context: CallContext, serviceId: string | undefined): Promise<Incident[]> {
  return readAll(context, "incidents", incidentSchema, {
    "statuses[]": ["triggered", "acknowledged"],
    "service_ids[]": serviceId ? [serviceId] : [],
    // Left out, the list would cover only the last month.
    date_range: ["all"],
  });
}

export async function setIncidentStatus(
  context: CallContext,
  id: string,
  status: "acknowledged" | "resolved",
): Promise<Incident & { changed: boolean }> {
  const api = connect(context);
  const reply = z.object({ incident: incidentSchema }).transform((body) => body.incident);
  const before = await api.get(`/incidents/${id}`, reply);
  // Acknowledging a resolved incident would reopen it.
  if (before.status === status || before.status === "resolved") return { ...before, changed: false };
  const path = `/incidents/${before.id}`;
  const after = await confirmWrite(
    () => api.write("PUT", path, { incident: { type: "incident_reference", status } }, reply),
    async () => {
      const now = await api.get(path, reply);
      return now.status === status ? now : undefined;
    },
  );
  return { ...after, changed: true };
}
