import { BAD_CHANGE, HARMLESS_CHANGE, type ServiceName } from "./releases.ts";
import type { Service } from "./service.ts";

export type Services = Record<ServiceName, Service>;

export const PAGES = { checkout: "/basket/total", payments: "/charges/quote", search: "/products" };

/** Every request needs the database, and checkout also waits for a quote from payments. */
export function serve(services: Services, name: ServiceName, path: string): ReturnType<Service["serve"]> {
  const query = services.postgres.serve("/query");
  if (name === "postgres") return query;
  if (query.failed)
    return services[name].serve(path, {
      seconds: query.seconds,
      error: "Error: connect ECONNREFUSED postgres:5432",
    });
  const quote = name === "checkout" ? serve(services, "payments", PAGES.payments).seconds : 0;
  return services[name].serve(path, { seconds: query.seconds + quote });
}

export const FAULTS = {
  "bad release"({ checkout }: Services): void {
    checkout.ship(BAD_CHANGE);
  },
  "dead database"({ checkout, postgres }: Services): void {
    checkout.ship(HARMLESS_CHANGE);
    postgres.state.trouble = "down";
  },
  "slow dependency"({ checkout, payments }: Services): void {
    checkout.ship(HARMLESS_CHANGE);
    payments.state.trouble = "slow";
  },
};
