import { connect, isIP, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { connect as connectSecurely } from "node:tls";
import { AbstractConnector, Redis, type RedisOptions } from "ioredis";
import { PREFIX } from "./keys.ts";

type Node = { host: string; port: number };
type Access = Pick<RedisOptions, "username" | "password" | "tls">;

const ASK_MS = 2000;

/**
 * All keys are in one slot, so a cluster is used as the one primary that has that slot, found anew for
 * each connection. Unlike a cluster client, that lets `WAIT` follow a write on the same connection.
 */
export function slotOwnerConnector(seeds: Node[], access: Access): RedisOptions["Connector"] {
  let known: Node[] = [];
  return class extends AbstractConnector {
    constructor() {
      super(ASK_MS);
    }

    // ioredis gives up for good on a connector that fails, so this one keeps trying.
    async connect(report: (event: string, error: Error) => void): Promise<Socket> {
      for (this.connecting = true; this.connecting; await sleep(250)) {
        try {
          const shard = await Promise.any([...seeds, ...known].map((node) => askForShard(node, access)));
          if (!this.connecting) break;
          known = shard;
          const [{ host, port }] = shard;
          const servername = isIP(host) ? undefined : host;
          const stream = access.tls ? connectSecurely({ host, port, servername }) : connect(port, host);
          this.stream = stream.once("error", (error: Error) => (this.firstError = error));
          return stream;
        } catch (error) {
          report("error", (error as AggregateError).errors[0] as Error);
        }
      }
      throw new Error("Connection is closed.");
    }
  };
}

/** The nodes that have our slot, primary first, as one node sees it. */
async function askForShard(node: Node, access: Access): Promise<[Node, ...Node[]]> {
  const brief = { connectTimeout: ASK_MS, commandTimeout: ASK_MS, retryStrategy: () => null };
  let failure: unknown;
  const redis = new Redis({ ...node, ...access, ...brief }).on("error", (error) => (failure ??= error));
  try {
    const [slot, ranges] = await Promise.all([redis.cluster("KEYSLOT", PREFIX), redis.cluster("SLOTS")]);
    const [, , ...nodes] = ranges.find(([first, last]) => first <= slot && slot <= last) ?? [];
    // A node that has met no other does not know its own address.
    const [primary, ...replicas] = nodes.map(([host, port]) => ({ host: host || node.host, port }));
    if (!primary) throw new Error(`no node of the cluster serves slot ${slot}`);
    return [primary, ...replicas];
  } catch (error) {
    throw failure ?? error;
  } finally {
    redis.disconnect();
  }
}
