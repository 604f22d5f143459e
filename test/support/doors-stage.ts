import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { startBot } from "../../src/app/bot.ts";
import { loadConfig } from "../../src/app/config/load.ts";
import { createLogger } from "../../src/app/logger.ts";
import { startPlayground } from "../../src/playground/index.ts";

export const AUTHORIZATION = "Bearer token-of-the-stage";

/** A bot with one client and one toolset of reads, `tools`, for programs that run outside the test runner. */
export async function openDoors(toolset: object, env: object = {}) {
  const folder = mkdtempSync(join(tmpdir(), "cs-doors-"));
  const file = join(folder, "countersign.yml");
  const token = AUTHORIZATION.split(" ")[1];
  writeFileSync(
    file,
    stringify({
      toolsets: { tools: { ...toolset, tools: "*", read_only: "*" } },
      agents: { helper: { instruction: "Help.", toolsets: "tools" } },
      clients: {
        stage: { token, agent: "helper", channel: "C0OPS", owner: "U0DAN", limit: { max: 1e6, per: "1m" } },
      },
    }),
  );
  const playground = await startPlayground({ rateLimits: false });
  const config = loadConfig(file, { PATH: process.env.PATH, ...playground.env, ...env });
  const bot = await startBot(config, {
    data: folder,
    logger: createLogger("error", config.secrets),
    usualPort: 0,
  });
  return {
    url: bot.url,
    async close() {
      await bot.stop();
      await playground.close();
      rmSync(folder, { recursive: true });
    },
  };
}
