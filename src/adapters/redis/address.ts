import type { RedisOptions } from "ioredis";
import { Problem } from "../../core/errors.ts";
import { slotOwnerConnector } from "./cluster-connector.ts";

export type Topology = "single" | "sentinel" | "cluster";

/** What to hand to a client: ioredis reads `url` itself, and `options` hold whatever it cannot. */
export interface ServerAddress {
  topology: Topology;
  url?: string;
  options: Omit<RedisOptions, "replyMapping">;
}

const FORMS =
  "Write redis://HOST:PORT, redis+sentinel://HOST:PORT,HOST:PORT/NAME or redis+cluster://HOST:PORT,HOST:PORT, with rediss for TLS, and percent-encode the password.";

const SCHEME = /^(?:redis|valkey)(s)?(?:\+(sentinel|cluster))?:\/\//i;
const PARTS = /^(?:([^:@/]*)(?::([^/]*))?@)?([^@/?]+)(?:\/([^/?]*))?(?:\/(\d+))?\/?(?:\?(.*))?$/;

/** Reads `REDIS_URL`, or the path of a Unix socket. */
export function parseAddress(text: string): ServerAddress {
  const address = text.trim();
  const [scheme, secure, kind] = SCHEME.exec(address) ?? [];
  if (!scheme) {
    if (address.includes("://")) throw refusal("it starts with an unknown scheme");
    return { topology: "single", url: address, options: {} };
  }
  const rest = address.slice(scheme.length);
  if (!kind) {
    const url = `redis${secure ? "s" : ""}://${rest}`;
    if (!URL.canParse(url)) throw refusal("it is not a URL");
    return { topology: "single", url, options: {} };
  }

  const [, username, password, hosts, name, db, query] = PARTS.exec(rest) ?? [];
  if (!hosts) throw refusal("it is not a URL");
  const tls = secure ? {} : undefined;
  const access = { username: decoded(username), password: decoded(password), tls };
  if (kind.toLowerCase() === "cluster") {
    const Connector = slotOwnerConnector(nodesIn(hosts, 6379), access);
    return { topology: "cluster", options: { ...access, Connector } };
  }

  if (!name) throw refusal("it does not give the name under which Sentinel knows the primary");
  const extra = new URLSearchParams(query);
  return {
    topology: "sentinel",
    options: {
      ...access,
      name: decoded(name),
      db: Number(db ?? 0),
      sentinels: nodesIn(hosts, 26_379),
      sentinelUsername: extra.get("sentinel_username") ?? undefined,
      sentinelPassword: extra.get("sentinel_password") ?? access.password,
      sentinelTLS: tls,
      enableTLSForSentinelMode: tls !== undefined,
      sentinelCommandTimeout: 2000,
      sentinelRetryStrategy: () => 250,
      failoverDetector: true,
    },
  };
}

function nodesIn(hosts: string, usualPort: number): { host: string; port: number }[] {
  return hosts.split(",").map((each) => {
    const url = URL.parse(`redis://${each.trim()}`);
    if (!url?.hostname) throw refusal("one of its hosts is not HOST:PORT");
    return { host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port || usualPort) };
  });
}

function decoded(text: string | undefined): string | undefined {
  try {
    return text ? decodeURIComponent(text) : undefined;
  } catch {
    throw refusal("it has a stray %");
  }
}

/** The address itself is never quoted, since it may hold a password. */
function refusal(why: string): Problem {
  return new Problem("bad_redis_url", `Cannot read REDIS_URL: ${why}. ${FORMS}`);
}
