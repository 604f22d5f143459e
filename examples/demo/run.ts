import { cpSync, existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { dev } from "../../src/cli/dev.ts";
import { exitWith } from "../../src/cli/lifetime.ts";
import { startShop } from "./shop/index.ts";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

// The bot really moves files, so it gets a copy that git ignores.
const copy = here(".countersign/documents");
if (!existsSync(copy)) cpSync(here("documents"), copy, { recursive: true });

const shop = await startShop({
  onAlert: ({ username: name, attachments }) =>
    void playground.slack.postAsApp({ botId: "B0ALERTS", name, channel: "C0ALERTS", attachments }),
});
Object.assign(process.env, shop.env);

const ship = {
  label: "Ship a bad release",
  channel: "#alerts",
  note: "Shipped. Checkout starts failing now, and its alert fires here in a few seconds.",
  run: async () => void shop.shipBadRelease(),
};
const playground = await dev({ config: here("countersign.yml") }, [ship]).catch(exitWith);
