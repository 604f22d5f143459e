import { hash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { readAtMost } from "../../core/read-at-most.ts";

const MOST = { bytes: 2_000_000, alerts: 1000, labels: 100 };

const pairs = (length: number) =>
  z
    .record(
      z.string().max(200),
      z.string().transform((value) => value.slice(0, length)),
    )
    .refine((given) => Object.keys(given).length <= MOST.labels, `More than ${MOST.labels} entries`);

const payload = z.object({
  alerts: z
    .array(
      z.object({
        status: z.enum(["firing", "resolved"]),
        labels: pairs(1000),
        annotations: pairs(4000)
          .nullish()
          .transform((given) => given ?? {}),
        startsAt: z.iso.datetime({ offset: true }),
        generatorURL: z.string().optional(),
      }),
    )
    .max(MOST.alerts),
  truncatedAlerts: z.number().nullish(),
});

type Alert = z.output<typeof payload>["alerts"][number];

/** Takes Alertmanager's and Grafana's webhooks. They retry on an error, so 200 is sent only once `store` is done. */
export function alertWebhook(
  token: string,
  store: (alerts: Alert[]) => Promise<void>,
): (request: IncomingMessage, response: ServerResponse) => Promise<unknown> {
  return async (request, response) => {
    const answer = (status: number, text: string): unknown =>
      response
        .writeHead(status, { "content-type": "text/plain", ...(status > 200 && { connection: "close" }) })
        .end(`${text}\n`);
    if (!hasToken(request, token))
      return answer(
        401,
        "Send the webhook's token as a Bearer token, or as the password of basic authentication.",
      );
    const body = await readAtMost(request.iterator({ destroyOnReturn: false }), MOST.bytes);
    if (!body) return answer(413, `Send at most ${MOST.bytes / 1e6} MB. Set max_alerts on the receiver.`);

    let parsed: z.output<typeof payload>;
    try {
      parsed = payload.parse(JSON.parse(new TextDecoder().decode(body)));
    } catch (error) {
      const cause = error instanceof z.ZodError ? z.prettifyError(error).slice(0, 500) : messageOf(error);
      return answer(400, `Send the JSON of an Alertmanager or Grafana webhook. ${cause}`);
    }
    const { alerts, truncatedAlerts: truncated } = parsed;
    if (truncated)
      for (const { annotations } of alerts)
        annotations.note = `The sender left out ${truncated} more of this group.`;
    await store(alerts);
    return answer(200, "ok");
  };
}

function hasToken({ headers }: IncomingMessage, token: string): boolean {
  const [, scheme = "", value = ""] = /^(bearer|basic) +(.+)$/i.exec(headers.authorization ?? "") ?? [];
  const given = /basic/i.test(scheme)
    ? Buffer.from(value, "base64")
        .toString()
        .replace(/^[^:]*:/, "")
    : value;
  return timingSafeEqual(hash("sha256", given.trim(), "buffer"), hash("sha256", token, "buffer"));
}
