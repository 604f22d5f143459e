import { z } from "zod";
import { type Answer, type Received, startStandIn, unknownParameter } from "./stand-in.ts";

const update = z.strictObject({
  incident: z.strictObject({
    type: z.literal("incident_reference"),
    status: z.enum(["acknowledged", "resolved"]),
  }),
});

const refuse = (status: number, message: string, ...errors: string[]): Answer => [
  status,
  { error: { message, errors } },
];

/** Made up from PagerDuty's REST reference, not recorded. Its pages hold two items, to make clients turn them. */
export async function startPagerDuty() {
  const settings = { token: "pagerduty-test-token", from: "bot@example.com" };
  const onCalls: any[] = [];
  const incidents: any[] = [];

  function page({ query }: Received, name: string, known: string[], items: unknown[]): Answer {
    const unknown = unknownParameter(query, [...known, "limit", "offset"]);
    if (unknown || Number(query.get("limit")) > 100)
      return refuse(400, "Invalid Input Provided", unknown ?? "limit");
    const offset = Number(query.get("offset"));
    return [
      200,
      { [name]: items.slice(offset, offset + 2), limit: 2, offset, more: offset + 2 < items.length },
    ];
  }

  const standIn = await startStandIn((request) => {
    const { method, path, query, headers, body } = request;
    const passes = (filter: string, value: string) =>
      !query.has(filter) || query.getAll(filter).includes(value);
    if (headers.authorization !== `Token token=${settings.token}`) return refuse(401, "Unauthorized");
    if (headers.accept !== "application/vnd.pagerduty+json;version=2") return refuse(406, "Not Acceptable");
    if (method === "GET" && path === "/oncalls") {
      const found = onCalls
        .filter((entry) => passes("escalation_policy_ids[]", entry.escalation_policy.id))
        .map((entry) =>
          query.has("include[]", "users") ? entry : { ...entry, user: { summary: entry.user.summary } },
        );
      return page(request, "oncalls", ["escalation_policy_ids[]", "include[]"], found);
    }
    if (method === "GET" && path === "/incidents") {
      const found = incidents.filter(
        (one) => passes("statuses[]", one.status) && passes("service_ids[]", one.service.id),
      );
      return page(request, "incidents", ["statuses[]", "service_ids[]", "date_range"], found);
    }
    const incident = incidents.find(({ id }) => path === `/incidents/${id}`);
    if (!incident) return refuse(404, "Not Found");
    if (method === "GET") return [200, { incident }];
    if (headers.from !== settings.from)
      return refuse(400, "Invalid Input Provided", "Requester User Not Found");
    if (method !== "PUT" || !update.safeParse(body).success) return refuse(400, "Invalid Input Provided");
    return [200, { incident: Object.assign(incident, { status: body.incident.status }) }];
  });

  return {
    ...standIn,
    settings: { ...settings, url: standIn.url },
    putOnCall: (policy: string, level: number, name: string) => {
      const user = { summary: name, email: `${name}@example.com` };
      onCalls.push({ escalation_policy: { id: policy }, escalation_level: level, end: null, user });
    },
    addIncident: (id: string, service: string, status = "triggered") => {
      const incident = {
        id,
        status,
        incident_number: incidents.length + 1,
        title: `Trouble ${id}`,
        urgency: "high",
        service: { id: service },
        created_at: new Date().toISOString(),
        html_url: `https://pagerduty.example/incidents/${id}`,
      };
      incidents.push(incident);
      return incident;
    },
  };
}
