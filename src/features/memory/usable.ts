import type { Directory } from "../../core/directory.ts";
import type { Request } from "../../core/request.ts";
import type { Preloaded } from "../../storage/index.ts";
import type { Uses } from "../dependencies.ts";
import { memoriesIn, type Scoped } from "./memories.ts";
import { everywhere, scopesAt } from "./scopes.ts";

/** Whether only the workspace reads where a request was made. False whenever that cannot be told. */
export async function isInternal(directory: Directory, { place, shared }: Request): Promise<boolean> {
  if (place.direct) return true;
  if (shared !== undefined) return !shared;
  return directory.channel(place.channel).then(
    (channel) => !channel.shared,
    () => false,
  );
}

/** The memories that a request may use. What was said in the workspace's own channels is not for another organisation. */
export async function usableMemories(
  { store, directory }: Uses<"store" | "directory">,
  request: Request,
  user?: string,
  preloaded?: Preloaded,
): Promise<Scoped[]> {
  const found = await memoriesIn(store, scopesAt(request.place, user), preloaded);
  const local = found.filter(({ scope }) => !user || scope !== everywhere(user));
  return local.length === found.length || (await isInternal(directory, request)) ? found : local;
}
