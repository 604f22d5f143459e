import type { Labels } from "./settings.ts";

export function hasLabels(labels: Labels, wanted: Labels): boolean {
  return Object.entries(wanted).every(([name, value]) => labels[name] === value);
}

/** One `name="value"` for each label. JSON's escapes are PromQL's too, so a value stays a value. */
export function matchers(labels: Labels): string[] {
  return Object.entries(labels).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
}

export function formatLabels(labels: Labels): string {
  return `{${matchers(labels).join(", ")}}`;
}

/** Adds labels that a caller gave, which may narrow a match but never move it to another target. */
export function narrow(fixed: Labels, extra: Labels): Labels {
  const labels = { ...fixed, ...extra };
  if (hasLabels(labels, fixed)) return labels;
  throw new Error(
    `labels contradicts ${formatLabels(fixed)}, which the other arguments select. Leave those labels out.`,
  );
}
