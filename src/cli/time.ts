/** Epoch milliseconds for a time such as `2027-12-24T09:30`, which is UTC unless it has an offset. */
export function timeIn(text: string): number | undefined {
  const [, date, time = "00:00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:[\d:.]+)\s*(Z|[+-]\d\d:\d\d)?)?$/i.exec(text.trim()) ?? [];
  const at = Date.parse(`${date}T${time}${zone.toUpperCase()}`);
  // `Date` reads 30 February as a day in March.
  return date && !Number.isNaN(at) && new Date(date).toISOString().startsWith(date) ? at : undefined;
}
