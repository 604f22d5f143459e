import { z } from "zod";
import { defineTool, type Tool } from "../../define-tool.ts";
import { about } from "../catalogue.ts";
import { readDeploys } from "../choose-backend.ts";
import { ageInMinutes, formatAge } from "../duration.ts";
import { excerpt } from "../excerpt.ts";
import { lineageOf } from "../lineage.ts";
import { type Deploy, HISTORY_LIMIT, type Ops } from "../operations.ts";
import { READS } from "./annotations.ts";
import { table } from "../../table-hints.ts";

// Enough to find the present and the previous revision, however few rows are asked for.
const LEAST_READ = 10;
const COLUMNS = ["revision", "version", "status", "age_minutes", "by", "description"];

export function recentDeploys(ops: Ops): Tool {
  return defineTool({
    name: "recent_deploys",
    description:
      "Lists a service's deploys, newest first, and names the revision that a rollback should go to.",
    annotations: READS,
    input: { ...ops.catalogue.input, limit: z.int().min(1).max(HISTORY_LIMIT).default(5) },
    async run(args, call) {
      const context = { ...ops, call, target: ops.catalogue.target(args) };
      const { title } = context.target;
      const deploys = await readDeploys(context, Math.max(args.limit, LEAST_READ));
      const { current, previous, rolledBackFrom, arrival } = lineageOf(deploys);
      const rows = deploys.slice(0, args.limit).map(toRow);
      const heading =
        `${title}: current revision ${current?.revision ?? "not known"}; ` +
        `previous different build ${previous?.revision ?? "none"}.` +
        (rolledBackFrom ? ` It was rolled back from ${rolledBackFrom.revision}; do not return to that.` : "");
      return {
        text:
          rows.length > 0
            ? [heading, ...rows.map(describe)].join("\n")
            : `No deploys of ${title} are on record.`,
        data: {
          ...about(context.target),
          current_revision: current?.revision ?? null,
          previous_revision: previous?.revision ?? null,
          rolled_back_from: rolledBackFrom?.revision ?? null,
          deployed_at: arrival?.deployed_at ?? null,
          age_minutes: arrival ? toRow(arrival).age_minutes : null,
          rows,
          display: table(`Deploys of ${title}`, ...COLUMNS),
        },
      };
    },
  });
}

function toRow({ revision, version, current, status, deployed_at, by, description }: Deploy) {
  const age_minutes = deployed_at === null ? null : ageInMinutes(deployed_at);
  return { revision, version, current, status, deployed_at, age_minutes, by, description };
}

function describe(row: ReturnType<typeof toRow>): string {
  const { revision, version, status, age_minutes: age, by, description } = row;
  const when = age === null ? "time not known" : `${formatAge(age)} ago`;
  const remark = description && excerpt(description, 200);
  return [revision, version !== revision && version, status, when, by, remark].filter(Boolean).join(" | ");
}
