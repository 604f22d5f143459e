import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { useProxies } from "../../src/network/http-client.ts";
import { readProxies } from "../../src/network/proxies.ts";
import { sendRequest } from "../../src/servers/ops/send-request.ts";
import { checkout, connectOps, withCheckout } from "../servers/ops/connect-ops.ts";
import { startClaude } from "../support/claude-stand-in.ts";
import { startEdgar } from "../support/edgar-stand-in.ts";
import { call, say } from "../support/gemini-stand-in.ts";
import { plainFiler } from "../support/made-up-filings.ts";
import { startOpenAi, words } from "../support/openai-stand-in.ts";
import { startProxy, startTls } from "../support/proxy.ts";
import { countersign, FILESYSTEM_SERVER, scratchFolder } from "../support/scratch.ts";
import { startStandIn } from "../support/stand-in.ts";
import { startTeam, until } from "../support/team.ts";

test("everything that leaves goes through the proxy in .env", async () => {
  const [proxy, { certificate, front }] = [await startProxy(), startTls()];
  const [claude, chat] = [
    await startClaude([{ text: ["From Claude."] }]),
    await startOpenAi([words("From llama.")]),
  ];
  const [health, exempt] = [await startStandIn(() => [200, "ok"]), await startStandIn(() => [200, "ok"])];
  const edgar = await startEdgar([plainFiler("ACME", 1)]);
  onTestFinished(async () => {
    await edgar.close();
  });
  const team = await startTeam({
    bots: 0,
    script: [call("bank.balance", { account: "a1" }), say("From Gemini.")],
  });
  const urls = [
    team.model.url,
    claude.env.ANTHROPIC_BASE_URL,
    chat.model.url,
    team.bank.url,
    health.url,
    edgar.url,
  ];
  const fronts = await Promise.all(urls.map(front));
  const [gemini, anthropic, llama, bank, web, sec] = fronts;
  const services = {
    web: { environments: { production: { health_url: web } } },
    exempt: { environments: { production: { health_url: exempt.url } } },
  };
  const open = { tools: ["*"], read_only: ["*"] };
  const child = [
    "-c",
    'echo "$HTTPS_PROXY" > child-saw; exec "$0" "$1" .',
    process.execPath,
    FILESYSTEM_SERVER,
  ];
  team.configure({
    bank: { url: bank },
    toolsets: {
      ops: { builtin: "ops", settings: { services }, ...open },
      finance: { builtin: "finance", ...open },
      child: { command: "sh", args: child, ...open },
    },
    agents: {
      claude: { model: claude.model.name, channels: ["#finance"] },
      llama: { model: { ...chat.model, url: llama }, channels: ["#alerts"] },
    },
  });
  const variables = { ...proxy.env, NO_PROXY: `<-loopback>, ${new URL(exempt.url).host}` };
  writeFileSync(
    join(team.folder, ".env"),
    Object.entries(variables)
      .map((pair) => `${pair.join("=")}\n`)
      .join(""),
  );
  await team.spawnBot({
    ...{ ...claude.env, ...edgar.env, NODE_EXTRA_CA_CERTS: certificate },
    ...{ GOOGLE_GEMINI_BASE_URL: gemini, ANTHROPIC_BASE_URL: anthropic, EDGAR_BASE_URL: sec },
  });

  expect(await team.answerTo("check")).toMatch(/^From Gemini/);
  expect(await team.answerTo("hi", { channel: "C0FINANCE" })).toBe("From Claude.");
  expect(await team.answerTo("hi", { channel: "C0ALERTS" })).toBe("From llama.");
  for (const service of Object.keys(services))
    await team.answerTo(`run ops.check_service_health service=${service}`);
  expect(await team.answerTo("run finance.get_income_statements ticker=ACME")).toContain("ACME");

  expect(proxy.seen).toEqual(expect.arrayContaining(fronts.map((url) => `CONNECT ${new URL(url).host}`)));
  const seen = proxy.seen.join("\n");
  for (const path of ["auth.test", "apps.connections.open", "/link?", "chat."]) expect(seen).toContain(path);
  expect([health.requests.length, exempt.requests.length]).toEqual([1, 1]);
  expect(seen).not.toContain(exempt.url);
  expect(readFileSync(join(team.folder, "child-saw"), "utf8").trim()).toBe(proxy.env.HTTPS_PROXY);
});

test("Kubernetes keeps its own authority through a proxy, and what a proxy refuses was not sent", async () => {
  const [proxy, { certificate, front }] = [await startProxy(), startTls()];
  useProxies(proxy.env);
  onTestFinished(() => useProxies({}));
  const cluster = await startStandIn(() => [404, { message: "no such deployment" }]);
  const [server, directory] = [await front(cluster.url), scratchFolder()];
  const kubeconfig = {
    clusters: [{ name: "c", cluster: { server, "certificate-authority": certificate } }],
    users: [{ name: "u", user: { token: "abc" } }],
    contexts: [{ name: "x", context: { cluster: "c", user: "u" } }],
    "current-context": "x",
  };
  writeFileSync(join(directory, "kubeconfig"), stringify(kubeconfig));
  const settings = withCheckout({ kubernetes: { namespace: "shop" } }, { kubeconfig: "kubeconfig" });
  const { error } = await connectOps(settings, { directory });
  expect(await error("recent_deploys", checkout)).toContain("no such deployment");
  expect(proxy.seen).toEqual([`CONNECT ${new URL(server).host}`]);

  const limits = { timeoutMs: 5000, maxBytes: 100 };
  await sendRequest(new URL(cluster.url.replace("//", "//dan:p%40ss@")), limits);
  expect(cluster.requests.at(-1).headers.authorization).toBe(`Basic ${btoa("dan:p@ss")}`);
  proxy.state.refusing = true;
  await expect(sendRequest(new URL(server), { ...limits, method: "POST" })).rejects.toMatchObject({
    connected: false,
    message: expect.stringContaining("403"),
  });
});

test("NO_PROXY is read as people write it", () => {
  const NO_PROXY =
    " .Corp.example,*.svc; api.example:8443 10.0.0.0/8,192.168.1.1, fd00::/8,2001:db8::1,1.2.3.4/99";
  const proxyFor = readProxies({ https_proxy: "proxy.example:3128", NO_PROXY });
  const direct =
    "corp.example a.corp.example. k.default.svc api.example:8443 10.96.0.1 192.168.1.1 [fd00::1] [2001:db8::1] localhost";
  const proxied = "notcorp.example api.example 110.0.0.1 192.168.1.10 [2001:db8::2]";
  for (const host of direct.split(" ")) expect(proxyFor(new URL(`https://${host}`)), host).toBeUndefined();
  for (const host of proxied.split(" "))
    expect(proxyFor(new URL(`https://${host}`)), host).toBe("http://proxy.example:3128/");
  expect(proxyFor(new URL("http://plain.example"))).toBeUndefined();
  expect(readProxies({ HTTPS_PROXY: "p:1", no_proxy: "*" })(new URL("https://a.example"))).toBeUndefined();
  expect(() => readProxies({ HTTPS_PROXY: "http://a:b#c@p" })).toThrow(
    /^HTTPS_PROXY is not a proxy's address/,
  );
});

test("/readyz fails while there is no socket, and the socket comes back", async () => {
  const team = await startTeam({ bots: 0 });
  const { url } = await team.addBot({ PORT: "0" });
  const status = async () => (await fetch(`${url}/readyz`)).status;
  team.slack.refresh();
  await until(() => team.slack.connections() === 1);
  expect(await status()).toBe(200);
  const mend = team.slack.fail("apps.connections.open", { error: "internal_error", times: Infinity });
  team.slack.refresh("link_disabled");
  await expect.poll(status).toBe(503);
  await until(() => team.logs.some(({ cause }) => cause?.includes("internal_error")));
  mend();
  await expect.poll(status).toBe(200);
  expect(await team.answerTo("help")).toContain("run");
});

test("an app token that lacks its scope, or is of the wrong kind, ends the start with the fix", async () => {
  const team = await startTeam({ bots: 0 });
  await expect(team.addBot({ SLACK_APP_TOKEN: team.env.SLACK_BOT_TOKEN })).rejects.toThrow(
    "not_allowed_token_type",
  );
  team.slack.fail("apps.connections.open", { error: "missing_scope", times: Infinity });
  const bot = countersign(["start"], { cwd: team.folder, env: team.env });
  await until(() => !bot.running());
  expect(bot.said.stderr).toMatch(/did not open: .*missing_scope.*connections:write/);
});
