import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { about } from "../catalogue.ts";
import { checkRollback } from "../check-rollback.ts";
import { excerpt } from "../excerpt.ts";
import { markCurrent } from "../lineage.ts";
import {
  type Deploy,
  type Operation,
  OPERATIONS,
  type Operations,
  type Rollback,
  type TargetContext,
} from "../operations.ts";
import { firstProblem, parseJson } from "../parse-json.ts";
import { fillPlaceholders } from "../placeholders.ts";
import { required } from "../required.ts";
import { confirmWrite } from "../confirm-write.ts";
import { runCommand } from "./run-command.ts";

type Values = Record<string, string | number>;

const deploysSchema = z.array(
  z.object({
    // A revision becomes an argument of the rollback command, where a leading dash would be an option.
    revision: z
      .union([z.string(), z.int()])
      .transform(String)
      .pipe(z.string().regex(/^\w[\w.:/@+-]*$/)),
    deployed_at: z.iso.datetime({ offset: true }),
    version: z.string().optional(),
    status: z.enum(["pending", "progressing", "succeeded", "failed"]).default("succeeded"),
    by: z.string().nullable().default(null),
    description: z.string().nullable().default(null),
  }),
);

function run(context: TargetContext, operation: Operation, values: Values) {
  const command = required(context.target.commands[operation], `commands.${operation}`);
  const filled = command.map((word) => fillPlaceholders(word, { ...about(context.target), ...values }));
  return runCommand(context, filled, OPERATIONS[operation].changes ? "write" : "read");
}

async function write(context: TargetContext, operation: Operation, values: Values): Promise<string> {
  return excerpt((await run(context, operation, values)).stdout.slice(-300));
}

export const operations: Operations = {
  async error_rate(context, seconds) {
    const printed = (await run(context, "error_rate", { seconds })).stdout.trim();
    if (/^(|null|nan)$/i.test(printed)) return null;
    if (Number.isFinite(Number(printed))) return Number(printed);
    throw new Error(
      `The error_rate command printed "${excerpt(printed, 80)}". Print a fraction, or nothing for no data.`,
    );
  },

  async recent_deploys(context, limit) {
    const parsed = parseJson((await run(context, "recent_deploys", { limit })).stdout, deploysSchema);
    if (!parsed.success) {
      throw new Error(
        `Cannot read what the recent_deploys command printed (${firstProblem(parsed.error)}). ` +
          'Print a JSON list like [{"revision": "42", "deployed_at": "2027-01-04T09:00:00Z"}].',
      );
    }
    return markCurrent(
      parsed.data
        .sort((a, b) => Date.parse(b.deployed_at) - Date.parse(a.deployed_at))
        .map(({ revision, version = revision, ...rest }) => ({ ...rest, revision, version, build: version })),
    );
  },

  async service_logs(context, { lines, seconds, previous }) {
    const output = await run(context, "service_logs", { lines, seconds });
    // Both streams, because `docker logs` repeats the container's stderr on its own.
    const rows = (["stdout", "stderr"] as const).flatMap((source) =>
      stripVTControlCharacters(output[source])
        .split(/\r?\n/)
        .filter(Boolean)
        .map((line) => ({ time: null, source, line })),
    );
    return {
      rows,
      notes: previous ? ["previous works only on Kubernetes; these are the present logs."] : [],
    };
  },

  restart_service: (context) => write(context, "restart_service", {}),

  scale_service: (context, replicas) => write(context, "scale_service", { replicas }),

  async rollback_deploy(context, rollback) {
    const wanted = checkRollback(context.target, await rollback.history(), rollback);
    const revisions = { to_revision: wanted.revision, expected_revision: rollback.expected };
    const detail = await confirmWrite(
      () => write(context, "rollback_deploy", revisions),
      async () => {
        const now = (await rollback.history()).find((deploy) => deploy.current);
        const landed = now?.build === wanted.build && now.status === "succeeded";
        return landed ? "The command was cut short, but the deploy history shows the rollback." : undefined;
      },
    );
    const warning = await deployedMeanwhile(rollback, wanted).catch(
      () =>
        "The history could not be read again, so it is not known whether anything was deployed meanwhile.",
    );
    return `${warning} ${detail}`.trim();
  },
};

/** The check and the command are two steps, and someone else's deploy can come between them. */
async function deployedMeanwhile(rollback: Rollback, wanted: Deploy): Promise<string> {
  const deploys = (await rollback.history()).filter(({ status }) => status !== "failed");
  const checked = deploys.findIndex(({ revision }) => revision === rollback.expected);
  const since = deploys.slice(0, Math.max(0, checked));
  const others = since.filter(({ build }) => build !== wanted.build);
  // With no versions, the rollback's own entry can have a number that says nothing of its build.
  if (others.length === since.length && wanted.version === wanted.revision) others.shift();
  if (others.length === 0) return "";
  const names = others.map(({ revision }) => revision).join(", ");
  return `Warning: revision ${names} was deployed meanwhile, so one change may have undone the other. Look at recent_deploys.`;
}
