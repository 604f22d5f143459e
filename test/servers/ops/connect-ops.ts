import type { Host } from "../../../src/servers/bundled.ts";
import ops from "../../../src/servers/ops/index.ts";
import { connectBundled } from "../../support/bundled-client.ts";

export const checkout = { service: "checkout" };

/** Settings whose catalogue is one service, checkout, in production. */
export const withCheckout = (production: object, rest: object = {}) => ({
  services: { checkout: { environments: { production } } },
  ...rest,
});

export const connectOps = (settings: object, host?: Partial<Host>) => connectBundled(ops, settings, host);
