import type { Target } from "./catalogue.ts";
import type { Deploy, Rollback } from "./operations.ts";

/** Returns the deploy to go back to, unless the service is no longer as the approver saw it. */
export function checkRollback<Entry extends Deploy>(
  target: Target,
  deploys: Entry[],
  { to, expected }: Pick<Rollback, "to" | "expected">,
): Entry {
  const current = deploys.find((deploy) => deploy.current);
  if (current?.revision !== expected) {
    const found = current ? `revision ${current.revision}` : "no known revision";
    throw new Error(
      `Nothing was changed: ${target.title} is at ${found}, not ${expected}. Look at recent_deploys and ask again.`,
    );
  }
  const wanted = deploys.find((deploy) => deploy.revision === to);
  if (!wanted) {
    const known = deploys.map((deploy) => deploy.revision).join(", ");
    throw new Error(`${target.title} has no revision "${to}". Known revisions: ${known}.`);
  }
  if (wanted.build === current.build) {
    throw new Error(
      `Revision ${to} is the build that ${target.title} runs now. Use previous_revision from recent_deploys.`,
    );
  }
  return wanted;
}
