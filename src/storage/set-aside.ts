import { z } from "zod";
import { digest } from "../core/ids.ts";
import type { Change } from "./backend.ts";
import { defineRecord } from "./record.ts";
import { defineIndex } from "./sorted-index.ts";

/** A copy of something stored that could not be read, for an admin to look at. `text` is empty if it was encrypted. */
const SetAside = z.object({ where: z.string(), why: z.string(), text: z.string(), at: z.number() });
export type SetAside = z.infer<typeof SetAside>;

export const setAsideRecord = defineRecord({
  key: (id: string) => `set-aside:${id}`,
  schema: SetAside,
  version: 1,
  ttl: "retention",
});

/** The ids of those records, by when each was made. */
export const setAsideIndex = defineIndex({ key: () => "set-aside", ttl: "retention" });

export function setAsideId({ where, text }: Pick<SetAside, "where" | "text">): string {
  return digest([where, text]).slice(0, 20);
}

export function settingAside(item: SetAside): Change[] {
  const id = setAsideId(item);
  return [setAsideRecord(id).put(item), setAsideIndex().add(id, item.at)];
}

/** The log's message. It never holds the text, which may be private. */
export const SET_ASIDE = "set aside stored data that cannot be read; `countersign doctor` lists it";
