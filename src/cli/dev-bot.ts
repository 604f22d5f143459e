import { loadConfig } from "../app/config/load.ts";
import type { Environment } from "../core/environment.ts";
import { exitWith } from "./lifetime.ts";
import { runBot } from "./start.ts";

/** What `dev` tells the process in which it runs the bot. */
export interface Orders {
  file: string;
  env: Environment;
  data: string;
  usualPort: number;
}

async function obey({ file, env, ...options }: Orders): Promise<void> {
  const { url } = await runBot(loadConfig(file, env), { ...options, playground: true });
  if (url) console.log(`The bot serves its clients and webhooks at ${url}`);
  process.send?.("ready");
}

process.once("message", (orders: Orders) => void obey(orders).catch(exitWith));
process.send?.("listening");
