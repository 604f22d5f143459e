import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../app/config/load.ts";
import { SILENT } from "../core/logger.ts";
import type { Workspace } from "../doors/slack/workspace.ts";

const TIMEOUT_MS = 10_000;

export type AskSlack = (question: (workspace: Workspace) => Promise<string>) => Promise<string | undefined>;

/** Looks up what the audit lacks, such as a name. With no token, or once Slack has been too slow, it gives nothing. */
export function slackIfThere({ env }: Config, { dev }: { dev?: boolean }): AskSlack {
  let isThere = Boolean(env.SLACK_BOT_TOKEN) && !dev;
  let opening: Promise<{ workspace: Workspace }> | undefined;
  return async (question) => {
    if (!isThere) return undefined;
    opening ??= import("../app/slack.ts").then(({ openSlack }) => openSlack(env, SILENT));
    const answer = opening.then(({ workspace }) => question(workspace)).catch(() => undefined);
    const first = await Promise.race([answer, sleep(TIMEOUT_MS, null, { ref: false })]);
    isThere = first !== null;
    return first ?? undefined;
  };
}
