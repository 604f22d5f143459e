import type { Field } from "./hints.ts";

/** Without one of these words, a number before a unit of time may be a count or a date: `errors_last_5_minutes`, `created_ms`. */
const DURATION =
  /^(?<label>(?:.* )?(?:age|uptime|downtime|runtime|duration|latency|elapsed|timeout|ttl|wait|lag|delay|idle|interval|window|p\d\d|(?:response|run|wait|cpu|execution) time))(?: in)? (?<unit>\w+)$/i;
const SIZE = /^(?<label>.+?)(?: in)? bytes$/i;

const UNITS = new Map<string, Field["format"]>([
  ...["ms", "millis", "milliseconds"].map((unit) => [unit, "milliseconds"] as const),
  ...["s", "sec", "secs", "seconds"].map((unit) => [unit, "seconds"] as const),
  ...["mins", "minutes"].map((unit) => [unit, "minutes"] as const),
  ["hours", "hours"],
  ["days", "days"],
]);

/** Gives a field the format that its name states, as `age_minutes` and `sizeBytes` do. Its label then drops the unit. */
export function withNamedMeasure(field: Field): Field {
  if (field.format ?? field.unit) return field;
  const size = SIZE.exec(field.label)?.groups?.label;
  if (size && !/\b(?:per|over|under|above|below)\b|\d$/i.test(size))
    return { ...field, label: size, format: "bytes" };
  const { label, unit = "" } = DURATION.exec(field.label)?.groups ?? {};
  const format = UNITS.get(unit.toLowerCase());
  return label && format ? { ...field, label, format } : field;
}
