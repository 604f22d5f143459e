import { expect, test } from "vitest";
import { latePost } from "../support/late-post.ts";
import { redisProxy } from "../support/redis-proxy.ts";
import { isCard, textOf, until } from "../support/team.ts";
import { labelsOf, RUNBOOK, startOnCall } from "./stage.ts";

// The first commits are the alert handler's, around the post that starts the thread. A thread's own are tested elsewhere.
test.for([1, 2, 3, 4])(
  "a worker that is lost after commit %i leaves an alert one thread, one card and one ending",
  async (step) => {
    const config = { takeover_after: "300ms" };
    const team = await startOnCall({ runbooks: { errors: RUNBOOK }, config, role: "ingress" });
    const proxy = await redisProxy(team.redis.socket);
    const lost = await team.addBot({ REDIS_URL: proxy.socket }, "worker");
    let replacing: Promise<unknown>;
    let commits = 0;
    await team.settled();
    proxy.cutAfter = () => {
      if (++commits !== step) return false;
      replacing = team.addBot({}, "worker");
      return (proxy.down = true);
    };

    await team.notify([labelsOf()]);
    const root = await until(() => team.posts()[0]);
    await team.card(root);
    await team.notify([labelsOf()], "resolved");
    await team.said(root, /Alert resolved/);
    await team.said(root, /Withdrawn/);

    expect(await replacing).toBeDefined();
    proxy.down = false;
    await until(() => lost.idle());
    await lost.stop();
    await team.settled();
    expect(team.posts().map(textOf)).toEqual([expect.stringContaining("Resolved: HighErrorRate")]);
    expect(team.replies(root).filter(isCard)).toHaveLength(1);
    expect(team.thread(root).match(/Likely cause|Alert resolved/g)).toEqual([
      "Likely cause",
      "Alert resolved",
    ]);
  },
);

test.for([200, 500])(
  "an alert's post that comes after its worker was replaced is taken back, when Slack answers %i",
  async (status) => {
    const team = await startOnCall({ config: { takeover_after: "300ms" }, role: "ingress" });
    const { proxy, arrive, env } = await latePost(team, status);
    const frozen = await team.addBot(env, "worker");
    const notified = team.notify([labelsOf()]);
    await until(() => proxy.down);
    await team.addBot({}, "worker");
    const root = await until(() => team.posts()[0]);
    await notified;

    arrive();
    await until(() => team.posts().length === 2);
    proxy.down = false;
    await until(() => team.posts().length === 1);
    await frozen.stop();
    expect(team.posts()[0].ts).toBe(root.ts);
  },
);
