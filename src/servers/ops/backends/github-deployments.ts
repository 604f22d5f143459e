import { z } from "zod";
import { markCurrent } from "../lineage.ts";
import type { Deploy, Operations, TargetContext } from "../operations.ts";
import { required } from "../required.ts";
import { connectGitHub } from "./github-api.ts";

const STATUS_OF_STATE: Record<string, Deploy["status"]> = {
  success: "succeeded",
  inactive: "replaced",
  in_progress: "progressing",
  failure: "failed",
  error: "failed",
};

const deploymentSchema = z.object({
  id: z.number(),
  sha: z.string(),
  ref: z.string(),
  description: z.string().nullable(),
  creator: z.object({ login: z.string() }).nullable(),
  created_at: z.string(),
});

const statusSchema = z.object({
  id: z.number(),
  state: z.string(),
  description: z.string().nullish(),
  log_url: z.string().nullish(),
  created_at: z.string(),
});

const newestFirst = (a: { id: number }, b: { id: number }) => b.id - a.id;

async function readDeployments(context: TargetContext, count: number) {
  const { repo, environment = context.target.environment } = required(context.target.github, "github");
  const api = connectGitHub(context);
  const path = `/repos/${repo}/deployments`;
  const deployments = await api.get(path, z.array(deploymentSchema), { environment, per_page: count });
  // A deployment carries no state of its own.
  return Promise.all(
    deployments.sort(newestFirst).map(async (deployment) => {
      const statuses = await api.get(`${path}/${deployment.id}/statuses`, z.array(statusSchema), {
        per_page: 100,
      });
      return { ...deployment, statuses: statuses.sort(newestFirst) };
    }),
  );
}

export const operations: Pick<Operations, "recent_deploys" | "service_logs"> = {
  async recent_deploys(context, limit) {
    const deploys = (await readDeployments(context, limit)).map(({ sha, ref, statuses, ...deployment }) => ({
      revision: sha,
      version: ref,
      build: sha,
      status: STATUS_OF_STATE[statuses[0]?.state ?? ""] ?? "pending",
      deployed_at: statuses.find(({ state }) => state === "success")?.created_at ?? deployment.created_at,
      by: deployment.creator?.login ?? null,
      description: deployment.description || null,
    }));
    return markCurrent(deploys);
  },

  async service_logs(context, { seconds, patterns }) {
    if (patterns)
      throw new Error(
        "GitHub has deployment statuses, and not the service's own output. Set commands.service_logs or kubernetes.",
      );
    const rows = (await readDeployments(context, 5))
      .flatMap(({ sha, statuses }) => statuses.map((status) => ({ ...status, sha })))
      .filter((status) => Date.parse(status.created_at) >= Date.now() - seconds * 1000)
      .sort((a, b) => a.id - b.id)
      .map(({ sha, state, description, log_url, created_at }) => ({
        time: created_at,
        source: sha.slice(0, 7),
        line: [state, description, log_url].filter(Boolean).join(" "),
      }));
    return { rows, notes: ["These are GitHub's deployment statuses, not the service's own output."] };
  },
};
