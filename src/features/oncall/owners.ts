import { LRUCache } from "lru-cache";
import { z } from "zod";
import { expand, type Directory } from "../../core/directory.ts";
import { Problem } from "../../core/errors.ts";
import type { Group } from "../feature.ts";
import { dataOf } from "./ops.ts";
import { KEPT_MS, type GroupSources } from "./who-is-on-call.ts";

const services = z.object({
  rows: z.array(z.object({ service: z.string(), owner: z.array(z.string()).default([]) })),
});

/** The members of `owner:SERVICE`. If the catalogue cannot be read it throws a `Problem`, so nobody approves as owner. */
export function ownerGroup(deps: GroupSources, directory: Directory): Group {
  const catalogue = new LRUCache<"rows", z.output<typeof services>["rows"]>({
    max: 1,
    ttl: KEPT_MS,
    async fetchMethod() {
      const outcome = await deps.lookUp(deps.asker(), "list_services");
      const rows = dataOf(outcome, services)?.rows;
      if (rows) return rows;
      throw new Problem(
        "no_owner",
        `Cannot tell who owns a service: ${outcome?.text ?? "its toolset is down."}`,
      );
    },
  });

  return async ({ fresh }, entry) => {
    const service = entry.split(":")[1];
    if (!service) return [];
    const rows = await catalogue.forceFetch("rows", { forceRefresh: fresh });
    const owners = rows.find((row) => row.service === service)?.owner ?? [];
    const { isUserId, isGroup } = directory.ids;
    const ids = await Promise.all(
      owners.map(async (owner) => (isUserId(owner) || isGroup(owner) ? owner : deps.findByEmail(owner))),
    );
    const known = ids.filter((id) => id !== undefined);
    return expand(directory, known, fresh);
  };
}
