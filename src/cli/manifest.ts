import { readFileSync } from "node:fs";
import { parse } from "yaml";

export const manifest = parse(readFileSync(new URL("../../manifest.yml", import.meta.url), "utf8")) as {
  oauth_config: { scopes: { bot: string[] } };
};

/** Opens Slack's form for a new app, already filled in. */
export const CREATE_APP_URL = `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest))}`;
