import { group, least } from "d3-array";
import type { Labels } from "./settings.ts";

export function hasLabels(labels: Labels, wanted: Labels): boolean {
  return Object.entries(wanted).every(([name, value]) => labels[name] === value);
}

/** Finds the items that have some labels. It tries only those with the rarest of them. */
export function indexByLabels<Item extends { labels: Labels }>(items: Item[]): (wanted: Labels) => Item[] {
  const entries = items.flatMap((item) => matchers(item.labels).map((matcher) => ({ matcher, item })));
  const having = group(entries, ({ matcher }) => matcher);
  return (wanted) => {
    const lists = matchers(wanted).map((matcher) => having.get(matcher) ?? []);
    const candidates = least(lists, (list) => list.length)?.map(({ item }) => item) ?? items;
    return candidates.filter(({ labels }) => hasLabels(labels, wanted));
  };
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
