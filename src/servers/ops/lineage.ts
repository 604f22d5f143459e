import type { Deploy } from "./operations.ts";

/** Where the build that runs now stands among the others. */
interface Lineage {
  current?: Deploy;
  /** Where a rollback should go. */
  previous?: Deploy;
  /** The build that was given up, if the current one is there by a rollback. */
  rolledBackFrom?: Deploy;
  /** The deploy that brought the current build. Restarts and rollbacks do not count, as they bring no new code. */
  arrival?: Deploy;
}

/** In a list of attempts, newest first, what runs now is the first that neither failed nor still waits. */
export function markCurrent(deploys: Omit<Deploy, "current">[]): Deploy[] {
  const current = deploys.find(({ status }) => status === "succeeded" || status === "progressing");
  return deploys.map((deploy) => ({ ...deploy, current: deploy === current }));
}

/** `deploys` are newest first. */
export function lineageOf(deploys: Deploy[]): Lineage {
  const current = deploys.find((deploy) => deploy.current);
  if (!current) return {};
  const ran = deploys
    .slice(deploys.indexOf(current))
    .filter((deploy) => deploy === current || deploy.status === "succeeded" || deploy.status === "replaced");
  // A later entry replaces an earlier one, so each build ends up with its oldest deploy.
  const debuts = new Map(ran.map(({ build }, index) => [build, index]));
  const debutOf = ({ build }: Deploy): number => debuts.get(build) ?? 0;

  // Not simply the next row: that may be a restart of this build, or the newer build that a rollback got rid of.
  const previous = ran.find((deploy) => debutOf(deploy) > debutOf(current));
  const since = ran.slice(0, previous && ran.indexOf(previous));
  return {
    current,
    previous,
    rolledBackFrom: since.find(({ build }) => build !== current.build),
    arrival: since.findLast(({ build, deployed_at }) => build === current.build && deployed_at),
  };
}
