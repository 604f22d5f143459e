import { once } from "node:events";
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

process.send?.("listening");
const [{ file, env, ...options }] = (await once(process, "message")) as [Orders];
try {
  const { url } = await runBot(loadConfig(file, env), { ...options, playground: true });
  if (url) console.log(`The bot serves its clients and webhooks at ${url}`);
  process.send?.("ready");
} catch (error) {
  exitWith(error);
}
