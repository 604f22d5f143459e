import type { Feature, Group, Routes } from "../features/feature.ts";

type List =
  | "commands"
  | "planners"
  | "contextProviders"
  | "answerProcessors"
  | "consumers"
  | "appPostListeners"
  | "homeSections";

type Merged = { [Key in List]: NonNullable<Feature[Key]>[number][] } & {
  routes: Routes;
  groups: ReadonlyMap<string, Group>;
  workers: NonNullable<Feature["start"]>[];
};

/** What all features add, in their order. */
export function merge(features: readonly Feature[]): Merged {
  return {
    commands: features.flatMap((feature) => feature.commands ?? []),
    planners: features.flatMap((feature) => feature.planners ?? []),
    contextProviders: features.flatMap((feature) => feature.contextProviders ?? []),
    answerProcessors: features.flatMap((feature) => feature.answerProcessors ?? []),
    consumers: features.flatMap((feature) => feature.consumers ?? []),
    appPostListeners: features.flatMap((feature) => feature.appPostListeners ?? []),
    homeSections: features.flatMap((feature) => feature.homeSections ?? []),
    routes: Object.fromEntries(features.flatMap(({ routes = {} }) => Object.entries(routes))),
    groups: new Map(features.flatMap(({ groups = [] }) => [...groups])),
    workers: features.flatMap(({ start }) => start ?? []),
  };
}
