import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { Secrets } from "../../src/core/secrets.ts";
import { argumentsLine } from "../../src/doors/slack/cards/arguments.ts";
import { code } from "../../src/doors/slack/text/wire.ts";
import { call, say, use } from "../support/gemini-stand-in.ts";
import { ALICE, startTeam, textOf } from "../support/team.ts";

const { maskSecretsAndTokens } = new Secrets();
const [BEGIN, END] = ["BEGIN", "END"].map((word) => `-----${word} PRIVATE KEY-----`);
const GREP = `grep -e '${BEGIN}' a ; rm -rf /srv/data`;
const TOKEN = `ghp_${"a1".repeat(18)}`;

test.each([
  GREP,
  `${BEGIN}\nreboot\nrm /srv/data/customers/invoices/archive/of/last/year\n${END}`,
  `A key starts with ${BEGIN}. See commit ${"3fa9".repeat(10)} for more`,
  "http://h:8080;reboot;@x",
  "http://h:8080?to=ann@example.com",
  "http://h:$(reboot)@x",
  '{"url":"http://h:8080","by":"ann@example.com"}',
  "sk-production-database-cluster-primary-eu",
  "npm_config_registry_of_the_company",
])("%j holds no secret, and is shown whole", (text) => {
  expect(maskSecretsAndTokens(text)).toBe(text);
});

test.each([
  ["postgres://app:s3cr3t!$x%2F@db/x", "postgres://app:[masked]@db/x"],
  ["redis://:123456@db", "redis://:[masked]@db"],
  ["http://u:hunter2;reboot;@x", "http://u:[masked];reboot;@x"],
  [`${TOKEN};reboot`, "[masked];reboot"],
  [`${BEGIN}\n${"Ab1/".repeat(16)}\nreboot\n${END}`, `${BEGIN}\n[masked]\nreboot\n${END}`],
])("of %j only the secret is masked", (text, shown) => {
  expect(maskSecretsAndTokens(text)).toBe(shown);
});

test("a real key is masked however it is written, and what follows it is not", () => {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
  const pem = String(privateKey.export({ type: "pkcs8", format: "pem" }));
  for (const gap of ["\n", "\r\n", "\\n", "\\\\n", " ", "\n    ", "\n> ", "\n&gt; ", "\n# ", ""]) {
    const written = (text) => `${text.replaceAll("\n", gap)}; reboot`;
    expect(maskSecretsAndTokens(written(pem))).toBe(written(`${BEGIN}\n[masked]\n${END}\n`));
  }
  expect(maskSecretsAndTokens(pem.slice(0, 240))).toBe(`${BEGIN}\n[masked]`);

  const locked = privateKey.export({ type: "pkcs1", format: "pem", cipher: "aes-128-cbc", passphrase: "x" });
  for (const text of [String(locked), pem.replaceAll("\n", "\n> "), pem.replaceAll("/", "\\/")])
    expect(maskSecretsAndTokens(text).replace(/DEK-Info.*/, "")).not.toMatch(/[\w+/]{40}/);
});

test("a short secret is masked, and one that is an ordinary word only where it stands as a credential", () => {
  const secrets = new Secrets();
  for (const secret of ["p4$s", "admin", "x", "true", "", "OPS", "eu-1"]) secrets.add(secret);
  const written = (odd, word) =>
    `Bad ${odd}. redis://:${word}@h {"password": "${word}"} DB_PASS=${word} Bearer ${word}`;
  expect(secrets.maskConfiguredSecrets(written("p4$s", "admin"))).toBe(written("[secret]", "[secret]"));
  expect(secrets.maskConfiguredSecrets("API_KEY=OPS /?key=eu-1")).toBe("API_KEY=[secret] /?key=[secret]");
  // A toolset's digest is taken of this, and a change in it would void the cards that wait.
  expect(secrets.maskLongSecrets(written("p4$s", "admin"))).toBe(written("p4$s", "admin"));
  const ordinary =
    'Ask an admin. role=admin x=1 token=xy auth: true up4$s region=eu-1 project_key=OPS {"key":"OPS-12"} password=';
  expect(secrets.maskConfiguredSecrets(ordinary)).toBe(ordinary);
});

test("no name or letter of an argument can pass for another", () => {
  expect(
    argumentsLine({ "a=1 b": 2, env: "pr\u043ed", city: "Москва", wait: "5μs" }, maskSecretsAndTokens),
  ).toBe('"a=1 b"=2 env=pr⟨U+043E⟩d city=Москва wait=5μs');
  expect(code("echo `id`")).toBe("`echo ⟨U+0060⟩id⟨U+0060⟩`");
});

test("a card, the audit and an answer show all that runs, and a card that masks says so", async () => {
  const refund = (note) => use("bank.refund", { account: "a", amount: 1, note });
  const team = await startTeam({
    script: [
      call("bank.refund", { account: "a", amount: 1, note: GREP }),
      say(`I ran ${GREP} for you.`),
      say(refund(TOKEN)),
      say(...[1, 2, 3, 4, 5, 6, 7].map((n) => refund(TOKEN + n))),
    ],
  });
  const card = await team.card(await team.ask("refund"));
  expect(textOf(card)).toContain(GREP);
  expect(textOf(card)).not.toContain("masked");
  await team.click(ALICE, card, "Approve");
  expect(textOf(team.replies(card).at(-1))).toContain(`${GREP} for you.`);
  expect(JSON.stringify(await team.audit())).toContain(GREP);

  for (const text of ["one", "many"])
    expect(textOf(await team.card(await team.ask(text)))).toContain("Some of this is masked");
});
