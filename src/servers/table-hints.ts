/** Display hints that show the given fields as a table; see docs/results.md. */
export function table(title: string, ...keys: string[]) {
  return { title, subject: keys.slice(0, 1), columns: keys.map((key) => ({ key })) };
}
