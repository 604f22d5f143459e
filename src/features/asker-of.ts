import { Problem } from "../core/errors.ts";
import type { PlanContext } from "../core/planner.ts";

/** The person who typed a command. Any other requester is refused. */
export function askerOf({ run }: PlanContext): string {
  const { kind, id } = run.request.requester;
  if (kind !== "person") throw new Problem("not_a_person", "Only a person can do this.");
  return id;
}
