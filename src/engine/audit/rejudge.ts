import { LRUCache } from "lru-cache";
import type { Facts } from "../../core/facts.ts";
import { isObject, type Json } from "../../core/json.ts";
import { getOrInsert } from "../../core/maps.ts";
import { nameMatcher } from "../../core/patterns.ts";
import { entriesOf, type Policy, type Rule } from "../../core/policy.ts";
import { valuesAt } from "../rules/conditions.ts";
import { covers, decide, policyFor } from "../rules/decide.ts";
import { findPreview, previewCall } from "../rules/previews.ts";
import { decidedBy, digestOf, type Authority, type Decided } from "./authority.ts";

/** Each rule with a missing fact doubles the judgements of a call. */
const MOST_UNCERTAIN_RULES = 6;

export type Rejudged = { now: Decided } | { unknown: string };

/** A test in a rule that the record cannot answer, and the rule without that test. */
interface MissingFact {
  why: string;
  rest: Partial<Rule>;
}

/**
 * Judges audited calls under another policy. A rule that tests what is not on record is tried both as met and as not
 * met. The verdict stands only if that makes no difference.
 */
export function rejudger(
  policy: Policy,
  isGroup: (entry: string) => boolean,
): (facts: Facts, recorded: Authority) => Rejudged {
  const variants = new LRUCache<string, Policy[]>({ max: 1000 });
  return (facts, recorded) => {
    // Which text would have been untrusted is not on record, so none and the worst are both tried.
    if (facts.unasked === undefined || recorded.untrusted === digestOf(policy.untrusted))
      return judge(facts, recorded);
    const origins = { demanded: {}, ...facts.origins, untrusted: undefined, outbound: undefined };
    const calm = judge({ ...facts, origins }, recorded);
    if (policy.untrusted.length === 0 && !facts.origins?.untrusted) return calm;
    const outbound = nameMatcher(policy.untrusted)(facts.tool);
    const worst = judge(
      { ...facts, origins: { ...origins, untrusted: { sources: [], at: facts.at }, outbound } },
      recorded,
    );
    const isSame = "now" in calm && "now" in worst && !changeOf(calm.now, worst.now);
    return isSame || "unknown" in calm ? calm : { unknown: "other tools were `untrusted` then" };
  };

  function judge(facts: Facts, recorded: Authority): Rejudged {
    const { rules } = policyFor(policy, facts.tool);
    const hasMask = isMasked(facts.args);
    const masked = (paths: string[]): string[] =>
      hasMask ? paths.filter((path) => isMasked(valuesAt(facts.args, path) as Json)) : [];
    const gaps = rules.map((rule) => missingFacts(rule, facts, recorded, { isGroup, masked }));
    const uncertain = rules.filter((_, index) => gaps[index]?.length);
    if (uncertain.length === 0) return { now: decidedBy(decide(policy, facts)) };
    const reasons = gaps.map((each) => each.map(({ why }) => why));
    const unknown = [...new Set(reasons.flat())].join("; ");
    if (uncertain.length > MOST_UNCERTAIN_RULES) return { unknown };

    const key = JSON.stringify([facts.tool, reasons]);
    const policies = getOrInsert(variants, key, () =>
      Array.from({ length: 2 ** uncertain.length }, (_, met) => ({
        ...policy,
        rules: rules.flatMap((rule, index): Rule[] => {
          const nth = uncertain.indexOf(rule);
          if (nth < 0) return [rule];
          return met & (1 << nth)
            ? [Object.assign({}, rule, ...(gaps[index] ?? []).map(({ rest }) => rest))]
            : [];
        }),
      })),
    );
    const [now, ...others] = policies.map((variant) => decidedBy(decide(variant, facts)));
    return now && others.every((other) => !changeOf(now, other)) ? { now } : { unknown };
  }
}

function isMasked(values: Json | undefined): boolean {
  return /\[(?:secret|masked)\]/.test(JSON.stringify(values ?? null));
}

function missingFacts(
  rule: Rule,
  facts: Facts,
  recorded: Authority,
  { isGroup, masked }: { isGroup: (entry: string) => boolean; masked: (paths: string[]) => string[] },
): MissingFact[] {
  const gaps: MissingFact[] = [];
  function gap(names: string[], why: string, rest: Partial<Rule>): void {
    if (names.length > 0) gaps.push({ why: why.replace("%", () => names.join(", ")), rest });
  }

  const hidden = masked(Object.keys(rule.when));
  const when = Object.fromEntries(Object.entries(rule.when).filter(([path]) => !hidden.includes(path)));
  gap(hidden, "the argument % is masked", { when });
  gap(masked(rule.approverTable ? [rule.approverTable.by] : []), "the argument % is masked", {});
  if (rule.justification?.matches && isMasked(facts.justification))
    gap(["justification"], "the % is masked", {});

  const isPerson = facts.requester.includes("person") || Boolean(facts.editors?.length);
  const groups = entriesOf(rule.requesters).filter(
    (entry) => isPerson && isGroup(entry) && !recorded.named.includes(entry),
  );
  gap(groups, "who was in % is not on record", { requesters: {} });

  const { only = [], except = [] } = rule.channels;
  const channels = [...only, ...except].filter((entry) => entry.startsWith("#"));
  gap(channels, "the id of % is not known", { channels: {} });

  const totals = rule.totals.filter(({ total }) => recorded.totals[total.name] !== digestOf(total));
  const names = totals.map(({ total }) => total.name);
  gap(names, "the total % was not counted in this way", {
    totals: rule.totals.filter((each) => !totals.includes(each)),
  });

  const untraced = Object.keys(rule.origins ?? {}).filter((path) => !facts.origins?.demanded[path]);
  gap(untraced, "the origin of % is not on record", { origins: undefined });

  const preview = rule.previewWhen && findPreview(facts.previews, previewCall(rule.need, facts.args));
  const { result } = preview ?? {};
  // A preview that was tried and failed is a fact.
  const unread = Object.keys(rule.previewWhen ?? {}).filter(
    (path) => !preview || (isObject(result) && (!Object.hasOwn(result, path) || isMasked(result[path]))),
  );
  gap(unread, "the preview's % is not on record", { previewWhen: undefined });
  return gaps;
}

const STRICTNESS = { allow: 0, ask: 1, deny: 2 };

/** A change that is looser in any way counts as looser. */
export function changeOf(was: Decided, now: Decided): "looser" | "stricter" | undefined {
  if (was.decision !== now.decision)
    return STRICTNESS[now.decision] < STRICTNESS[was.decision] ? "looser" : "stricter";
  if (was.decision === "deny") return undefined;
  if (isLooser(now, was)) return "looser";
  return isLooser(was, now) ? "stricter" : undefined;
}

function isLooser(one: Decided, other: Decided): boolean {
  const grant = ({ needs }: Decided): number => Math.min(...needs.map((need) => need.grant ?? 0));
  const demand = ({ justification }: Decided): number =>
    [undefined, "given", "missing"].indexOf(justification);
  return !covers(one.needs, other.needs) || grant(one) > grant(other) || demand(one) < demand(other);
}
