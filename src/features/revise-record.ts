import type { Store } from "../storage/index.ts";

/** Changes a record that other processes may be changing too. `change` is asked again if one of them gets there first. */
export async function reviseRecord(
  store: Store,
  key: string,
  ttl: number | undefined,
  change: (before: string | undefined) => string,
): Promise<void> {
  for (;;) {
    const before = await store.get(key);
    const value = change(before);
    if (value === before) return;
    if (!(await store.commit([{ is: "record", key, value: before }], [{ do: "put", key, value, ttl }])))
      return;
  }
}
