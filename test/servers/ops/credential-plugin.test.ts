import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { scratchFolder } from "../../support/scratch.ts";
import { startStandIn } from "../../support/stand-in.ts";
import { checkout, connectOps, withCheckout } from "./connect-ops.ts";

const EXEC = {
  command: "./plugin",
  provideClusterInfo: true,
  env: [{ name: "OWN", value: "own" }],
};

async function withPlugin(script, { timeout = "10s", user = { exec: EXEC } as object } = {}) {
  const directory = scratchFolder();
  const standIn = await startStandIn(() => [404, {}]);
  const kubeconfig = {
    clusters: [{ name: "c", cluster: { server: standIn.url, "insecure-skip-tls-verify": true } }],
    users: [{ name: "u", user }],
    contexts: [{ name: "x", context: { cluster: "c", user: "u" } }],
    "current-context": "x",
  };
  writeFileSync(join(directory, "kubeconfig"), stringify(kubeconfig));
  writeFileSync(join(directory, "plugin"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const env = {
    PATH: process.env.PATH,
    AWS_PROFILE: "prod",
    SLACK_BOT_TOKEN: "secret",
    GOOGLE_API_KEY: "secret",
    AZURE_OPENAI_API_KEY: "secret",
  };
  const settings = withCheckout({ kubernetes: { namespace: "shop" } }, { kubeconfig: "kubeconfig", timeout });
  const { error } = await connectOps(settings, { directory, env });
  return { standIn, directory, ask: () => error("recent_deploys", checkout) };
}

test("a credential plugin gets the cloud's variables and none of the bot's, and its token is kept", async () => {
  const { standIn, directory, ask } = await withPlugin(`env >> seen; echo '{"status":{"token":"abc"}}'`);
  await ask();
  await ask();
  expect(standIn.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer abc", "Bearer abc"]);
  const seen = readFileSync(join(directory, "seen"), "utf8");
  expect(seen.match(/^(?:AWS_PROFILE=prod|OWN=own)$/gm)).toHaveLength(2);
  expect(seen).toContain(`"cluster":{"server":"${standIn.url}"`);
  expect(seen).not.toMatch(/=secret|VITEST/);
});

test.each([
  ["sleep 60", { timeout: "1s" }, "was stopped after 1 s"],
  ["printf '\\nToken has expired' >&2; exit 255", {}, "Token has expired"],
  ["echo abc", {}, "printed no credential: not JSON"],
  ["", { user: { "auth-provider": { name: "gcp", config: { "cmd-path": "./plugin" } } } }, "dropped"],
])("a plugin that does %j fails with its cause", async (script, options, cause) => {
  expect(await (await withPlugin(script, options)).ask()).toContain(cause);
});
