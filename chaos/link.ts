import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

/** A bot that has not given up on a silent connection by now never will. */
const NOTICED_MS = 60_000;

/** The network between one bot and Redis. */
export interface Link {
  url: string;
  /** The open connections carry nothing more, not even Redis's closing them. Resolves once the bot has dropped them all. */
  silence(): Promise<unknown>;
  close(): void;
}

export async function startLink(socket: string): Promise<Link> {
  const open = new Map<Socket, Socket>();
  const server = createServer({ noDelay: true }, (bot) => {
    const redis = connect(socket);
    open.set(bot, redis);
    redis.on("error", () => {}).on("close", () => open.has(bot) && bot.destroy());
    bot.on("error", () => {}).on("close", () => open.delete(bot) && redis.end());
    bot.pipe(redis).pipe(bot);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  async function silence([bot, redis]: [Socket, Socket]): Promise<void> {
    open.delete(bot);
    redis.unpipe(bot).resume();
    bot.unpipe(redis).resume();
    await new Promise((resolve, reject) => {
      bot.once("close", resolve);
      setTimeout(() => reject(new Error("A bot never noticed a silent connection.")), NOTICED_MS).unref();
    });
    redis.destroy();
  }
  return {
    url: `redis://127.0.0.1:${(server.address() as AddressInfo).port}`,
    silence: () => Promise.all([...open].map(silence)),
    close: () => void server.close(),
  };
}
