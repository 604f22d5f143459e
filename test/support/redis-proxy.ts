import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { scratchFolder } from "./scratch.ts";

/** Stands between one bot and Redis, and can cut it off just after a commit has reached Redis. */
export async function redisProxy(target: string) {
  const sockets = new Set<Socket>();
  const silent = new WeakSet<Socket>();
  const proxy = {
    socket: join(scratchFolder(), "proxy.sock"),
    commits: 0,
    /** Called for each commit. Returning true loses its reply, and every connection. */
    cutAfter: (_commit: number) => false,
    /** While true, new connections are turned away too. */
    down: false,
    cut: () => sockets.forEach((socket) => socket.destroy()),
    /** The connections that are open now stay open, and carry nothing more. */
    silence: () => sockets.forEach((socket) => silent.add(socket)),
  };
  const server = createServer((bot) => {
    if (proxy.down) return void bot.destroy();
    const redis = connect(target).on("error", () => bot.destroy());
    sockets.add(bot.on("error", () => {}).on("close", () => redis.end()));
    redis.on("data", (data) => silent.has(bot) || bot.write(data));
    bot.on("data", (data) => {
      if (silent.has(bot)) return;
      redis.write(data);
      if (data.includes(":receipt:") && proxy.cutAfter(++proxy.commits)) proxy.cut();
    });
  });
  await once(server.listen(proxy.socket), "listening");
  onTestFinished(() => void server.close().unref());
  return proxy;
}
