import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ConversationsOpenResponse } from "@slack/web-api";
import type { AuditLog } from "../../core/audit.ts";
import { expand } from "../../core/directory.ts";
import { messageOf } from "../../core/errors.ts";
import type { Uses } from "../dependencies.ts";
import type { Feature } from "../feature.ts";
import { archiveTo, sizeOf } from "./archiver.ts";
import type { AuditSettings } from "./config.ts";

const CHECK_EVERY_MS = 10_000;
const USUAL_MAX_SIZE = 100 * 2 ** 20;
const DAILY = { max: 1, per: 86_400_000 };
const ONE_ATTEMPT = { max: 1, per: 600_000 };

interface Deps extends Uses<"admins" | "engine" | "directory" | "api" | "logger"> {
  settings: AuditSettings;
  /** Where the config is. */
  base: string;
  /** Redis's `maxmemory`, in bytes. */
  memory: number;
  log: AuditLog;
}

/** Keeps the audit from filling Redis: it archives the older records, or else tells the admins. */
export function auditFeature(deps: Deps): Feature {
  async function checkUntil(signal: AbortSignal): Promise<void> {
    let checked = 0;
    do {
      try {
        const { head } = await deps.log.bounds();
        if (head.seq > checked && (await keepSmall(deps, signal))) checked = head.seq;
      } catch (error) {
        if (!signal.aborted)
          deps.logger.warn({ cause: messageOf(error) }, "could not check the audit's size");
      }
    } while (await sleep(CHECK_EVERY_MS, true, { signal, ref: false }).catch(() => false));
  }
  return {
    async start() {
      const stopping = new AbortController();
      const checking = checkUntil(stopping.signal);
      return () => {
        stopping.abort();
        return checking;
      };
    },
  };
}

/** Returns whether there is no more to do until the audit grows. */
async function keepSmall(deps: Deps, signal: AbortSignal): Promise<boolean> {
  const { log, engine, logger } = deps;
  const settings = deps.settings.audit;
  const most = settings.max_size ?? Math.min(USUAL_MAX_SIZE, deps.memory / 4);
  const bounds = await log.bounds();
  const size = await sizeOf(log, bounds);
  if (size <= most) return true;
  const state = `The audit takes about ${inUnits(size)} of Redis, and when Redis is full nothing can be stored.`;
  if (!settings.archive_to) {
    const fix = "Set `audit.archive_to` to a folder that lasts, or run `countersign audit archive FILE`.";
    await tellAdmins(deps, `${state} ${fix}`);
    return true;
  }

  const { checkpoint, head } = bounds;
  // A full Redis refuses this claim, just when archiving is needed most. Two archives of the same records do no harm.
  if (await engine.spend(`audit-archive:${checkpoint.seq}`, ONE_ATTEMPT).catch(() => undefined)) return false;
  const last = head.seq - Math.floor(((head.seq - checkpoint.seq) * most) / size / 2);
  try {
    const file = await archiveTo(resolve(deps.base, settings.archive_to), log, { ...bounds, last, signal });
    logger.info({ file }, "archived the older audit records");
    return true;
  } catch (error) {
    if (signal.aborted || (await log.bounds()).checkpoint.seq > checkpoint.seq) return false;
    await tellAdmins(
      deps,
      `${state} Archiving it failed, so its records are still there: ${messageOf(error)}`,
    );
    return false;
  }
}

/** Each is told once a day, whichever process notices. */
async function tellAdmins({ admins, engine, directory, api, logger }: Deps, text: string): Promise<void> {
  if (!(await engine.spend("audit-size", DAILY).catch(() => undefined))) logger.warn({}, text);
  for (const id of await expand(directory, admins)) {
    if ((await directory.person(id)).standing !== "member") continue;
    if (await engine.spend(`audit-size:${id}`, DAILY)) continue;
    const { channel } = await api.call<ConversationsOpenResponse>("conversations.open", { users: id });
    const place = { channel: channel?.id ?? id, direct: true };
    await engine.send(`audit:${id}`, { kind: "reply", place, requester: { kind: "person", id }, text });
  }
}

function inUnits(bytes: number): string {
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KB` : `${Math.round(bytes / 2 ** 20)} MB`;
}
