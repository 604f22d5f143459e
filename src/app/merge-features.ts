import type { Feature } from "../features/feature.ts";

export type Additions = Required<Omit<Feature, "toolsetServices" | "start" | "close">> & {
  workers: NonNullable<Feature["start"]>[];
};

/** What all features add, in their order. */
export function merge(features: readonly Feature[]): Additions {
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
