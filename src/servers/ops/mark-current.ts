import type { Deploy } from "./operations.ts";

/** In a list of attempts, newest first, what runs now is the first that neither failed nor still waits. */
export function markCurrent(deploys: Omit<Deploy, "current">[]): Deploy[] {
  const current = deploys.find(({ status }) => status === "succeeded" || status === "progressing");
  return deploys.map((deploy) => ({ ...deploy, current: deploy === current }));
}
