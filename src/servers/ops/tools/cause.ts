import { z } from "zod";
import { defineTool, type Tool } from "../../define-tool.ts";
import { MINUTE } from "../duration.ts";
import type { Ops } from "../operations.ts";
import { READS } from "./annotations.ts";

export function findCause(ops: Ops): Tool {
  return defineTool({
    name: "find_cause",
    description:
      "Finds which service a service's trouble comes from, by comparing every service's metrics with their recent past and following the dependencies. The cause is null if nothing stands out.",
    annotations: READS,
    input: {
      ...ops.catalogue.input,
      at: z.iso
        .datetime({ offset: true, error: "Write the time with its zone, like 2027-01-04T09:30:00Z" })
        .optional()
        .describe("When the alert fired. Now, if left out"),
    },
    async run({ at, ...args }, call) {
      const context = { ...ops, call, target: ops.catalogue.target(args) };
      const time = at === undefined ? Date.now() : Date.parse(at);
      // The monitor's clock may be a little ahead of ours.
      if (time > Date.now() + 5 * MINUTE) throw new Error(`${at} is in the future. Leave out at, for now.`);
      const { measure } = await import("../cause/measure.ts");
      const { reportCause } = await import("../cause/report.ts");
      const end = Math.floor(Math.min(time, Date.now()) / 1000);
      return reportCause(context.target, await measure(context, end));
    },
  });
}
