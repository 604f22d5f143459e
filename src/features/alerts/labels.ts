import { z } from "zod";

export const Labels = z.record(z.string(), z.string());
export type Labels = z.infer<typeof Labels>;

/** Labels that say where an alert is, the most useful first. */
export const PLACE_LABELS = ["service", "app", "host", "hostname", "instance", "pod", "node", "job"];

/** OpenTelemetry's and Kubernetes's names for the usual labels, such as `service.name` and `k8s-pod-name`. */
const ALIASES = [
  /^(?:k8s[._-])?(service|host|pod|node|namespace)[._-]name$/i,
  /^deployment[._-](environment)(?:[._-]name)?$/i,
  /^(app)[._]kubernetes[._]io[/_]name$/i,
];

/** Adds `service` for `service.name`, and the like. A label that is already there is kept. */
export function withUsualNames(labels: Labels): Labels {
  const added = Object.entries(labels).flatMap(([name, value]) =>
    ALIASES.flatMap((alias) => alias.exec(name)?.[1] ?? []).map((usual) => [usual.toLowerCase(), value]),
  );
  return { ...(Object.fromEntries(added) as Labels), ...labels };
}

export function hasLabels(labels: Labels, wanted: Labels): boolean {
  return Object.entries(wanted).every(([name, value]) => labels[name] === value);
}

/** Whether two sets of labels give different values for a label that both have. */
export function disagree(a: Labels, b: Labels): boolean {
  return Object.entries(a).some(([name, value]) => Object.hasOwn(b, name) && b[name] !== value);
}

/** Reads `• name: value` from Alertmanager's usual template, and `- name = value` from Grafana's. */
export function labelSetsIn(lines: string[]): { labels: Labels; over: boolean }[] {
  const sets: { labels: Labels; over: boolean }[] = [];
  let [over, inAnnotations] = [false, false];
  for (const line of lines) {
    const [, name, value = ""] = /^[•-]\s*([\p{L}_][\p{L}\d_./-]*)\s*[:=](?!\/\/)\s*(.*)$/u.exec(line) ?? [];
    if (name === undefined) {
      const section = /^(?:alerts )?(firing|resolved)(?: alerts)?:?$/i.exec(line)?.[1];
      if (section) over = section.toLowerCase() === "resolved";
      inAnnotations = /^annotations:?$/i.test(line);
    } else if (!inAnnotations) {
      const last = sets.at(-1);
      if (last?.over === over && !Object.hasOwn(last.labels, name)) last.labels[name] = value;
      else sets.push({ labels: { [name]: value }, over });
    }
  }
  return sets.filter(({ labels }) => labels.alertname);
}

const VALUE = String.raw`["']?(\w[\w./:-]*\w|\w)`;
const USUAL = [...PLACE_LABELS, "environment", "env", "namespace"].join("|");
const USUAL_FIELD = new RegExp(String.raw`(?<![\w.-])(${USUAL})(?: ?[:=] ?|:?\n)${VALUE}`, "gi");

/** The value starts with a letter, because `http.duration=93` is a reading and `db.example:5432` an address. */
const DOTTED_FIELD = new RegExp(
  String.raw`(?<![\w./-])([a-z]\w*(?:[./-]\w+)+|\w+_name) ?[:=] ?(?=["']?[a-z])${VALUE}`,
  "gi",
);

/** Fields and tags that say where it is, such as `Host: web-1`, `env:staging` or `service.name=cart`. */
export function fieldsIn(lines: string[]): Labels {
  const text = lines.join("\n").replace(/\?\S+=\S*/g, "");
  const usual = [...text.matchAll(USUAL_FIELD)].filter(
    // A value may stand on the next line only if the name stands alone on its own.
    ({ 0: whole, index }) => !whole.includes("\n") || index === 0 || text[index - 1] === "\n",
  );
  const dotted = [...text.matchAll(DOTTED_FIELD)].filter(
    ({ 0: whole, 1: name = "" }) =>
      whole.includes("=") || Object.keys(withUsualNames({ [name]: "" })).length > 1,
  );
  return Object.fromEntries(
    [...usual, ...dotted].map(([, name = "", value = ""]) => [name.toLowerCase(), value]),
  );
}
