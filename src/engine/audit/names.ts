import type { Directory } from "../../core/directory.ts";

/** People's names by id, as they are now. The id is the record, so a name that cannot be looked up is left out. */
export async function namesOf(
  directory: Directory,
  ids: readonly (string | undefined)[],
): Promise<Record<string, string>> {
  const people = await Promise.allSettled(ids.flatMap((id) => (id ? [directory.person(id)] : [])));
  return Object.fromEntries(
    people.flatMap((each) => (each.status === "fulfilled" ? [[each.value.id, each.value.name]] : [])),
  );
}
