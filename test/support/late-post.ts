import { redisProxy } from "./redis-proxy.ts";
import { gate } from "./scratch.ts";
import { startStandIn } from "./stand-in.ts";

/**
 * A bot with this `env` loses Redis as it sends its first post. The post reaches Slack once `arrive` is called,
 * takes effect, and is answered with `status`.
 */
export async function latePost(team, status: number) {
  const proxy = await redisProxy(team.redis.socket);
  const late = gate();
  const slow = await startStandIn(async ({ path, headers, raw }) => {
    const isPost = path.endsWith("chat.postMessage");
    if (isPost) {
      proxy.down = true;
      proxy.cut();
      await late.opened;
    }
    const forwarded = {
      method: "POST",
      headers: { authorization: headers.authorization, "content-type": headers["content-type"] ?? "" },
      body: raw,
    };
    return [isPost ? status : 200, await (await fetch(team.playground.url + path, forwarded)).json()];
  });
  return { proxy, arrive: late.open, env: { REDIS_URL: proxy.socket, SLACK_API_URL: `${slow.url}/api/` } };
}
