import { z } from "zod";
import { attribution } from "../../call.ts";
import { Api } from "../api.ts";
import { hasLabels, matchers } from "../labels.ts";
import type { Alert, CallContext } from "../operations.ts";
import { required } from "../required.ts";
import type { Labels } from "../settings.ts";
import { callMarker, confirmWrite } from "../confirm-write.ts";

const SILENCES = "/api/v2/silences";

const alertSchema = z.object({
  labels: z.record(z.string(), z.string()),
  annotations: z.record(z.string(), z.string()),
  fingerprint: z.string(),
  startsAt: z.string(),
  status: z.object({ state: z.string(), silencedBy: z.array(z.string()).nullish() }),
});

const silenceSchema = z.object({ id: z.string(), comment: z.string(), endsAt: z.string() });

function connect(context: CallContext): Api {
  const { url, headers } = required(context.settings.alertmanager, "alertmanager");
  return new Api({ name: "Alertmanager", url, headers, credentials: "alertmanager.headers" }, context);
}

/** Alertmanager's filters have escapes of their own, so values that would need any are matched here instead. */
function filterFor(labels: Labels): { filter: string[] } {
  return { filter: matchers(labels).filter((matcher) => !matcher.includes("\\")) };
}

export async function listAlerts(context: CallContext, wanted: Labels): Promise<Alert[]> {
  const alerts = await connect(context).get("/api/v2/alerts", z.array(alertSchema), filterFor(wanted));
  return alerts
    .filter((alert) => hasLabels(alert.labels, wanted))
    .map(({ startsAt, status, ...alert }) => {
      const muted = status.silencedBy?.length ? "silenced" : "inhibited";
      return { ...alert, started_at: startsAt, state: status.state === "suppressed" ? muted : "firing" };
    });
}

export async function addSilence(
  context: CallContext,
  { labels, ms, reason }: { labels: Labels; ms: number; reason: string },
): Promise<{ id: string; endsAt: string }> {
  const api = connect(context);
  const marker = callMarker(context.call);
  const find = async () => {
    const silences = await api.get(SILENCES, z.array(silenceSchema), filterFor(labels));
    return silences.find((silence) => silence.comment.endsWith(marker));
  };
  const create = async () => {
    const silence = {
      matchers: Object.entries(labels).map(([name, value]) => ({
        name,
        value,
        isRegex: false,
        isEqual: true,
      })),
      startsAt: new Date().toISOString(),
      endsAt: new Date(Date.now() + ms).toISOString(),
      createdBy: "countersign",
      comment: `${reason}\n${attribution(context.call)}\n${marker}`,
    };
    const { silenceID } = await api.write("POST", SILENCES, silence, z.object({ silenceID: z.string() }));
    return { id: silenceID, endsAt: silence.endsAt };
  };
  return (await find()) ?? confirmWrite(create, find);
}
