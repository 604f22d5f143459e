import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseAddress } from "../../src/adapters/redis/address.ts";
import { checkServer } from "../../src/adapters/redis/server-info.ts";
import { inRepository } from "../support/scratch.ts";
import { startTeam } from "../support/team.ts";

test("a Sentinel URL gives its hosts, name, database, credentials and TLS", () => {
  const url = " REDISS+Sentinel://bot:p%40ss@one, [::1]:5000/main/2?sentinel_password=other\n";
  expect(parseAddress(url).options).toMatchObject({
    sentinels: [
      { host: "one", port: 26_379 },
      { host: "::1", port: 5000 },
    ],
    ...{ name: "main", db: 2, username: "bot", password: "p@ss", sentinelPassword: "other" },
    ...{ tls: {}, sentinelTLS: {} },
  });
});

test.for([
  ["http://:hunter2@host", "unknown scheme"],
  ["redis://:hunter2@one:1,two:2", "not a URL"],
  ["redis+sentinel://:hunter2@host", "the name"],
  ["redis+cluster://:hunter2%@host", "stray %"],
  ["redis+cluster://:hunter2@host:port", "HOST:PORT"],
])("%s is refused, and its password is not repeated", ([url, why]) => {
  expect(() => parseAddress(url)).toThrow(why);
  expect(() => parseAddress(url)).not.toThrow("hunter2");
});

test("with the image's environment, the bot refuses to start without REDIS_URL", async () => {
  const dockerfile = readFileSync(inRepository("Dockerfile"), "utf8");
  const pairs = /^ENV (.*)$/m
    .exec(dockerfile)[1]
    .split(" ")
    .map((pair) => pair.split("="));
  const image = { ...Object.fromEntries(pairs), HOST: "127.0.0.1", PORT: "0" };
  const team = await startTeam({ bots: 0, env: image });
  await expect(team.addBot({ REDIS_URL: undefined })).rejects.toThrow("REDIS_URL is not set");
  expect((await fetch(`${(await team.addBot()).url}/readyz`)).status).toBe(200);
});

test("doctor names the fix for settings that put data at risk, and for an empty group", async () => {
  const team = await startTeam({ bots: 0, config: { approvers: ["@sre"] } });
  team.slack.setGroup("sre", []);
  const used = Number(/used_memory:(\d+)/.exec(await team.redis.client.info("memory"))[1]);
  await team.redis.client.setrange("ballast", 20_000_000, "x");
  await team.redis.client.config("SET", "appendfsync", "everysec");
  await team.redis.client.config("SET", "maxmemory", String(used + 24_000_000));
  const { stdout } = await team.cli("doctor");
  for (const fix of ["Set `appendfsync always`", "Raise `maxmemory`", "Add people"])
    expect(stdout).toContain(fix);
});

test.for([
  ["redis_version:6.0.14", /Azure Managed Redis/],
  ["maxmemory_policy:volatile-lru", /noeviction.*node-based/],
  ["connected_slaves:1", /WAIT.*node-based/],
  ["repl_backlog_active:1", /WAIT.*node-based/],
] as const)("a managed Redis with %s and no WAIT is refused, with what to use", async ([field, fix]) => {
  const redis: any = {
    info: async () => `redis_version:7.1.0\r\n${field}`,
    wait: () => Promise.reject(new Error("ERR unknown command 'wait'")),
  };
  await expect(checkServer(redis, "single")).rejects.toThrow(fix);
});
