import type { Facts } from "../../core/facts.ts";
import { nameMatcher } from "../../core/patterns.ts";
import type { Rule } from "../../core/policy.ts";
import { allOf, type Truth } from "./conditions.ts";

/** An `allow` rule applies only if it gets the origins that it demands. Any other rule applies only if it does not. */
export function appliesByOrigins({ origins, decision }: Rule, facts: Facts): Truth {
  if (!origins) return true;
  const isMet = allOf(
    Object.entries(origins).map(([path, wanted]) => {
      const values = facts.origins?.demanded[path];
      if (values?.length === 0) return decision !== "allow";
      const isWanted = nameMatcher(wanted);
      return values?.every((suppliers) => suppliers.some(isWanted));
    }),
  );
  return decision === "allow" || isMet === undefined ? isMet : !isMet;
}
