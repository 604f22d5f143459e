type Column = { key: string; label?: string; format?: string };

/** A field such as `age_minutes` is headed "Age", and each cell gets the unit that suits it. */
function columnFor(key: string): Column {
  const [, name, format] = /^(.+)_(milliseconds|seconds|minutes|bytes)$/.exec(key) ?? [];
  return name
    ? { key, label: name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase()), format }
    : { key };
}

/** Display hints that show the given fields as a table; see docs/results.md. */
export function table(title: string, ...keys: string[]) {
  return { title, subject: keys.slice(0, 1), columns: keys.map(columnFor) };
}
