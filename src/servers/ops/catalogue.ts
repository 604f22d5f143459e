import { z } from "zod";
import { foldName } from "../choice.ts";
import type { EnvironmentSettings, Labels, ServiceSettings, Settings } from "./settings.ts";

/** One service in one environment. */
export interface Target extends EnvironmentSettings {
  service: string;
  environment: string;
  /** Such as "checkout in production". */
  title: string;
  labels: Labels;
}

export class Catalogue {
  readonly targets: Target[];
  readonly environments: string[];
  readonly defaultEnvironment: string | undefined;
  readonly #services: Map<string, ServiceSettings>;

  constructor(settings: Settings) {
    this.#services = new Map(Object.entries(settings.services));
    this.targets = [...this.#services].flatMap(([name, service]) => targetsOf(name, service));
    this.environments = [...new Set(this.targets.map((target) => target.environment))];
    this.defaultEnvironment =
      settings.default_environment ?? (this.environments.length === 1 ? this.environments[0] : undefined);
  }

  /** The arguments that name a target. The default is in the schema, so that rules and cards see it. */
  get input() {
    const environment = z
      .string()
      .max(100)
      .describe(`One of: ${this.environments.join(", ")}`);
    const names = [...this.#services.keys()];
    return {
      service: z
        .string()
        .max(100)
        .describe(names.length <= 20 ? `One of: ${names.join(", ")}` : "From list_services"),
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
    const service = this.#services.get(name);
    if (service) return { ...service, name };
    throw new Error(
      `There is no service "${typed}". Known services: ${[...this.#services.keys()].join(", ")}.`,
    );
  }

  /** Never falls back to another environment: the one that the rules saw is the one that is used. */
  target(args: { service: string; environment?: string | undefined }): Target {
    const { name, environments } = this.service(args.service);
    const environment = foldName(args.environment ?? "");
    const target = this.targets.find((t) => t.service === name && t.environment === environment);
    if (target) return target;
    const problem = environment
      ? `${name} has no environment "${args.environment}"`
      : "No environment was given";
    throw new Error(`${problem}. Set environment to one of: ${Object.keys(environments).join(", ")}.`);
  }

  optionalTarget({
    service,
    environment,
  }: {
    service?: string | undefined;
    environment?: string | undefined;
  }) {
    return service === undefined ? undefined : this.target({ service, environment });
  }
}

/** The fields that say which target a result is about. */
export function about({ service, environment }: Target): { service: string; environment: string } {
  return { service, environment };
}

function targetsOf(service: string, { environments }: ServiceSettings): Target[] {
  const entries = Object.entries(environments);
  return entries.map(([environment, settings]) => ({
    ...settings,
    service,
    environment,
    title: `${service} in ${environment}`,
    labels: settings.labels ?? { service, ...(entries.length > 1 && { environment }) },
  }));
}
