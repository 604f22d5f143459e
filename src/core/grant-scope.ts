import { decimalOf } from "./decimal.ts";
import { asText, isObject, type Json, type JsonObject } from "./json.ts";
import type { Need } from "./policy.ts";
import { clip, listed } from "./words.ts";

/** How far the calls under a grant may differ from the one that was approved. */
export interface GrantScope {
  args: JsonObject;
  /** The paths of the tool's enums, and of what its rules test. */
  fixed: readonly string[];
  needs: readonly Pick<Need, "varies">[];
}

/** One value in a call's arguments. A list also has one for its length. */
interface Leaf {
  /** As rules write it, without positions in lists. */
  path: string;
  value: Json;
  isLength?: boolean;
}

/** Strictest first. */
const FREEDOMS = ["same", "lower", "any"] as const;
type Freedom = (typeof FREEDOMS)[number];

const MOST_DESCRIBED = 12;

/** Every value in some arguments, by its exact position. */
export function leavesOf(args: JsonObject): Map<string, Leaf> {
  const leaves = new Map<string, Leaf>();
  function walk(value: Json | undefined, position: string, path: string): void {
    if (Array.isArray(value)) {
      // To many tools an empty list means "all", so it is not a shorter list.
      leaves.set(position, { path, value: value.length || null, isLength: true });
      for (const [index, item] of value.entries()) walk(item, `${position}[${index}]`, path);
    } else if (isObject(value)) {
      for (const [key, item] of Object.entries(value))
        walk(item, position + JSON.stringify(key), path ? `${path}.${key}` : key);
    } else if (value !== undefined) leaves.set(position, { path, value });
  }
  walk(args, "", "");
  return leaves;
}

export function isInScope(scope: GrantScope, args: JsonObject): boolean {
  const [granted, asked] = [leavesOf(scope.args), leavesOf(args)];
  return [...granted, ...asked].every(([position, leaf]) => {
    const [was, is] = [granted.get(position)?.value, asked.get(position)?.value];
    const freedom = freedomOf(scope, leaf);
    return was === is || freedom === "any" || (freedom === "lower" && isLower(is, was));
  });
}

/** Below zero, a lower number is a larger amount. */
function isLower(value: Json | undefined, limit: Json | undefined): boolean {
  const [number, most] = [decimalOf(value), decimalOf(limit)];
  return number !== undefined && most !== undefined && number.gte(0) && number.lte(most);
}

function freedomOf({ fixed, needs }: GrantScope, { path, value, isLength }: Leaf): Freedom {
  const isAmong = (paths: readonly string[]): boolean =>
    paths.some((each) => `${path}.`.toLowerCase().startsWith(`${each}.`.toLowerCase()));
  const isFixed = typeof value === "boolean" || isAmong(fixed) || /(?:^|\.)env(?:ironment)?$/i.test(path);
  const usual = isFixed ? "same" : isLength || decimalOf(value) ? "lower" : "any";
  const each = needs.map(({ varies }): Freedom => {
    if (!varies) return usual;
    return isAmong(varies) ? "any" : usual === "lower" ? "lower" : "same";
  });
  return FREEDOMS.find((freedom) => each.includes(freedom)) ?? usual;
}

/** Such as "`currency` = `EUR`, `amount` up to `5` and any `account`". It reads the same in Markdown and in mrkdwn. */
export function describeScope(scope: GrantScope, mask: (text: string) => string): string {
  const code = (value: Json): string =>
    `\`${clip(mask(asText(value)), 60).replace(/[`\s]+/g, " ") || '""'}\``;
  const leaves = [...leavesOf(scope.args).values()];
  const terms = FREEDOMS.flatMap((freedom) =>
    leaves
      .filter((leaf) => freedomOf(scope, leaf) === freedom && !(leaf.isLength && freedom !== "lower"))
      .map(({ path, value, isLength }) => {
        if (freedom === "any") return `any ${code(path)}`;
        if (isLength) return `at most ${asText(value ?? 0)} in ${code(path)}`;
        return `${code(path)} ${freedom === "lower" && isLower(0, value) ? "up to" : "="} ${code(value)}`;
      }),
  );
  const distinct = [...new Set(terms)];
  const rest = distinct.length > MOST_DESCRIBED ? ["like terms for the rest"] : [];
  return listed([...distinct.slice(0, MOST_DESCRIBED), ...rest]) || "no arguments";
}
