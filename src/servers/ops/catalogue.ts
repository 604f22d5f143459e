import { group } from "d3-array";
import picomatch from "picomatch";
import { z } from "zod";
import { foldName } from "../choice.ts";
import { uniqueBy } from "../lists.ts";
import { hasLabels, indexByLabels } from "./labels.ts";
import { type EnvironmentSettings, mergeLayers } from "./layers.ts";
import type { Labels, ServiceSettings, Settings } from "./settings.ts";

/** Stands for the name of a service that is yet to be discovered. */
export const ANY_SERVICE = "*";

const MOST_NAMES = 50;

/** One service in one environment. */
export interface Target extends EnvironmentSettings {
  service: string;
  environment: string;
  /** Such as "checkout in production". */
  title: string;
  labels: Labels;
  /** False for a service that was discovered, and that no pattern matches. */
  writable: boolean;
}

export interface Discovered {
  workloads: { service: string; environment: string }[];
  problems: string[];
}

export class Catalogue {
  /** The listed ones, and those that have been discovered so far. */
  targets: Target[];
  /** What each entry of `services` gives, a pattern's too. */
  readonly configured: Target[];
  /** With `discover`, what a service that matches no entry would be in each environment. */
  readonly templates: Target[];
  readonly environments: string[];
  readonly defaultEnvironment: string | undefined;
  /** What the last discovery could not list. */
  problems: string[] = [];
  readonly #settings: Settings;
  readonly #listed: Target[];
  readonly #patterns: string[];
  #byService: Map<string, Target[]>;
  #workloads: Discovered["workloads"] = [];

  constructor(settings: Settings) {
    this.#settings = settings;
    const inEach = (name: string, own?: ServiceSettings) =>
      Object.keys(own?.environments ?? settings.environments).map((each) =>
        targetOf(settings, name, each, own),
      );
    this.configured = Object.entries(settings.services).flatMap(([name, own]) => inEach(name, own));
    this.templates = settings.discover ? inEach(ANY_SERVICE).filter((target) => target.kubernetes) : [];
    this.targets = this.#listed = this.configured.filter(({ service }) => !isPattern(service));
    this.#byService = group(this.targets, ({ service }) => service);
    this.#patterns = Object.keys(settings.services).filter(isPattern);
    this.environments = [
      ...new Set([...this.configured, ...this.templates].map((target) => target.environment)),
    ];
    this.defaultEnvironment =
      settings.default_environment ?? (this.environments.length === 1 ? this.environments[0] : undefined);
  }

  /** Whether any service has this, or one that is discovered could. */
  some(test: (target: Target) => unknown): boolean {
    return this.configured.some(test) || this.templates.some(test);
  }

  isListed(typed: string): boolean {
    return this.has(typed) && Object.hasOwn(this.#settings.services, foldName(typed));
  }

  has(typed: string): boolean {
    return this.#byService.has(foldName(typed));
  }

  /** Takes in what discovery found. If it could not list everything, the services found earlier are kept. */
  adopt({ workloads, problems }: Discovered): void {
    const all = [...workloads, ...(problems.length > 0 ? this.#workloads : [])];
    this.#workloads = uniqueBy(all, ({ service, environment }) => `${service} ${environment}`);
    this.problems = problems;
    const places = new Set(this.#listed.map(placeOf));
    const listedWith = indexByLabels(this.#listed);
    const found = this.#workloads
      .filter(({ service }) => !this.isListed(service))
      .map(({ service, environment }) => {
        const own = this.#entryFor(service);
        const isCovered = !own?.environments || Object.hasOwn(own.environments, environment);
        return targetOf(this.#settings, service, environment, isCovered ? own : undefined, true);
      })
      // A second name for a listed service would get round the rules that name it.
      .filter((target) => !places.has(placeOf(target)) && listedWith(target.labels).length === 0);
    this.targets = [...this.#listed, ...found.sort((a, b) => a.title.localeCompare(b.title))];
    this.#byService = group(this.targets, ({ service }) => service);
  }

  /** The arguments that name a target. The default is in the schema, so that rules and cards see it. */
  get input() {
    const environment = z
      .string()
      .max(100)
      .describe(`One of: ${this.environments.join(", ")}`);
    const names = [...this.#byService.keys()];
    const isFew = names.length <= 20 && !this.#settings.discover;
    return {
      service: z
        .string()
        .max(100)
        .describe(isFew ? `One of: ${names.join(", ")}` : "From list_services"),
      environment: this.defaultEnvironment ? environment.default(this.defaultEnvironment) : environment,
    };
  }

  /** The same, for tools that also work with no service. */
  get optionalInput() {
    const { service, environment } = this.input;
    return {
      service: service.optional(),
      environment: this.defaultEnvironment ? environment : environment.optional(),
    };
  }

  service(typed: string): ServiceSettings & { name: string } {
    const name = foldName(typed);
    if (this.has(name)) return { ...this.#entryFor(name), name };
    const names = [...this.#byService.keys()];
    const known =
      names.slice(0, MOST_NAMES).join(", ") +
      (names.length > MOST_NAMES ? ", and more in list_services" : "");
    throw new Error(
      [`There is no service "${typed}". Known services: ${known || "none"}.`, ...this.problems].join(" "),
    );
  }

  /** Never falls back to another environment: the one that the rules saw is the one that is used. */
  target(args: { service: string; environment?: string | undefined }): Target {
    const { name } = this.service(args.service);
    const environment = foldName(args.environment ?? "");
    const all = this.#byService.get(name) ?? [];
    const target = all.find((each) => each.environment === environment);
    if (target) return target;
    const problem = environment
      ? `${name} has no environment "${args.environment}"`
      : "No environment was given";
    throw new Error(
      `${problem}. Set environment to one of: ${all.map((each) => each.environment).join(", ")}.`,
    );
  }

  optionalTarget({ service, environment }: { service?: string; environment?: string }): Target | undefined {
    return service === undefined ? undefined : this.target({ service, environment });
  }

  /** A service's own entry, or else the first pattern that matches it. */
  #entryFor(name: string): ServiceSettings | undefined {
    const { services } = this.#settings;
    const key = Object.hasOwn(services, name)
      ? name
      : this.#patterns.find((each) => picomatch.isMatch(name, each));
    return key === undefined ? undefined : services[key];
  }
}

/** The fields that say which target a result is about. */
export function about({ service, environment }: Target): { service: string; environment: string } {
  return { service, environment };
}

export function isPattern(name: string): boolean {
  return name.includes("*");
}

export function assertWritable({ writable, title }: Target): void {
  if (writable) return;
  throw new Error(
    `${title} was discovered, and can only be read. To change it, list it or a pattern under services.`,
  );
}

function targetOf(
  settings: Settings,
  service: string,
  environment: string,
  own: ServiceSettings | undefined,
  isFound = isPattern(service),
): Target {
  const layers = [
    settings.defaults,
    settings.environments[environment],
    own?.defaults,
    own?.environments?.[environment],
  ];
  const merged = mergeLayers(layers, { service, environment });
  const hasSeveral = Object.keys((!isFound && own?.environments) || settings.environments).length > 1;
  return {
    ...merged,
    service,
    environment,
    title: `${service} in ${environment}`,
    labels: merged.labels ?? { service, ...(hasSeveral && { environment }) },
    writable: own !== undefined,
  };
}

/** Whether two are one workload, or a silence of the second would also mute the first. */
export function isSame(listed: Target, found: Target): boolean {
  return placeOf(listed) === placeOf(found) || hasLabels(listed.labels, found.labels);
}

function placeOf({ kubernetes, service }: Target): string {
  return [kubernetes?.context, kubernetes?.namespace, kubernetes?.deployment ?? service].join(" ");
}
