import { z } from "zod";
import { defineTool, type Tool } from "../../define-tool.ts";
import { metricsIn } from "../expression/split.ts";
import { formatLabels } from "../labels.ts";
import type { Ops } from "../operations.ts";
import { isoTime } from "../series.ts";
import { READS } from "./annotations.ts";
import { charted, describeSeries } from "./show-series.ts";

const MAX_SERIES = 5;

const iso = (seconds: number | undefined): string | null => (seconds === undefined ? null : isoTime(seconds));

export function explainAlert(ops: Ops): Tool {
  return defineTool({
    name: "explain_alert",
    description: "Charts what an alert's own rule measures, and says when it turned.",
    annotations: READS,
    input: {
      alertname: z.string().trim().min(1).max(200),
      labels: z.record(z.string(), z.string()).default({}).describe("The alert's labels"),
      at: z.iso.datetime({ offset: true }).optional().describe("When it fired. Now, if left out"),
      expression: z.string().trim().min(1).max(8000).optional().describe("For a rule that is kept elsewhere"),
    },
    async run(args, call) {
      const { readHistory } = await import("../expression/history.ts");
      const at = Math.floor(Math.min(args.at ? Date.parse(args.at) : Infinity, Date.now()) / 1000);
      const history = await readHistory({ ...ops, call }, { ...args, at });
      if (!history) throw new Error(`Prometheus has no rule ${args.alertname} that gives these labels.`);

      const { expression, measured, threshold, series, turned, began, heldThroughout } = history;
      const shown = series.slice(0, MAX_SERIES).map(({ labels, points }) => ({
        name: series.length > 1 ? formatLabels(labels) : "measured",
        points,
      }));
      const limit = shown[0]?.points.map(({ time }) => ({ time, value: threshold })) ?? [];
      const drawn = threshold === null ? shown : [...shown, { name: "threshold", points: limit }];
      const turn = heldThroughout
        ? `It has held since before ${iso(began)}.`
        : turned === undefined
          ? "Prometheus has no record of its turning."
          : `It turned at ${iso(turned)}, and began to move at ${iso(began)}.`;
      const title = `${args.alertname}${turned ? `, became true at ${iso(turned)?.slice(11, 19)} UTC` : ""}`;
      const notes =
        series.length > shown.length ? [`Only ${shown.length} of ${series.length} series are shown.`] : [];
      return {
        text: [`${args.alertname} is ${expression}`, turn, ...shown.map(describeSeries), ...notes].join("\n"),
        data: {
          expression,
          metrics: metricsIn(measured),
          threshold,
          value: series.length === 1 ? (shown[0]?.points.at(-1)?.value ?? null) : null,
          turned_at: iso(turned),
          began_at: iso(began),
          held_throughout: heldThroughout,
          notes,
          ...charted(title, drawn),
        },
      };
    },
  });
}
