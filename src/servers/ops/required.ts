/** A setting that a back end cannot work without. */
export function required<T>(value: T | undefined, key: string): T {
  if (value === undefined) throw new Error(`This needs ${key} in the ops settings. Add it.`);
  return value;
}
