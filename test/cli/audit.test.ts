import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connectRedis } from "../../src/adapters/redis/connect.ts";
import { momentOf } from "../../src/cli/audit-filter.ts";
import { nextLink } from "../../src/core/audit.ts";
import { verified } from "../../src/engine/audit/verify.ts";
import { ALICE, BOB, CAROL, DAN, OPS, startTeam, textOf } from "../support/team.ts";

const AUDIT = "{countersign}:audit";

async function teamWithHistory() {
  const team = await startTeam({
    config: { admins: [BOB], rules: [{ tools: ["bank.refund"], grant: "1h" }] },
  });
  const card = await team.refundCard();
  await team.click(CAROL, card, "Approve");
  await team.click(ALICE, card, "Allow here for 1 hour");
  await team.answerTo("pause", { user: BOB });
  return team;
}

test("every step is on record, and can be listed, filtered and exported", async () => {
  const team = await teamWithHistory();
  const [list, lines, csv] = await Promise.all([
    team.cli("audit", "list", "--actor", "u0alice", "--since", "1h"),
    team.cli("audit", "export"),
    team.cli("audit", "export", "--format", "csv", "--type", "call", "--tool", "bank.*"),
  ]);
  const records = lines.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).record);
  expect(records.map(({ type, actor }) => [type, actor].join(" ").trim())).toEqual([
    "policy",
    `request ${DAN}`,
    `ask ${DAN}`,
    `refused_click ${CAROL}`,
    `vote ${ALICE}`,
    "approved",
    `grant ${ALICE}`,
    `call ${DAN}`,
    "result",
    `pause ${BOB}`,
    `request ${BOB}`,
  ]);
  expect(records[7].detail).toMatchObject({
    args: { account: "a1", amount: 5, currency: "USD" },
    approvers: [ALICE],
  });
  expect(list.stdout.match(/vote|grant {2}/g)).toHaveLength(2);
  expect(csv.stdout.split("\r\n")).toEqual([
    expect.stringMatching(/^\ufeffseq,at,type/),
    expect.stringMatching(/^8,.*,call,U0DAN,bank\.refund,/),
    "",
  ]);
});

test("verify finds a record that was changed, removed or moved, and a chain that was rewritten whole", async () => {
  const team = await teamWithHistory();
  const { client, socket } = team.redis;
  const redis = await connectRedis(socket, console);
  const original: any[] = (await client.xrange(AUDIT, "-", "+")).map(([id, [, link, , record]]) => ({
    id,
    link,
    record,
  }));
  async function verifyAfter(change) {
    await client.del(AUDIT);
    for (const { id, link, record } of change(structuredClone(original)))
      await client.xadd(AUDIT, id, "link", link, "record", record);
    const bounds = await redis.audit.bounds();
    let count = 0;
    for await (const page of verified(redis.audit.read(0, bounds.head.seq), bounds)) count += page.length;
    return count;
  }
  const forged = (all) => all.with(4, { ...all[4], record: all[4].record.replace(ALICE, CAROL) });
  await expect(verifyAfter(forged)).rejects.toThrow("Record 5 was changed");
  await expect(verifyAfter((all) => all.toSpliced(2, 1))).rejects.toThrow("Record 3 is missing");
  await expect(verifyAfter((all) => all.slice(0, -1))).rejects.toThrow("Record 11 is missing");
  await expect(
    verifyAfter((all) => all.with(1, { ...all[2], id: all[1].id }).with(2, { ...all[1], id: all[2].id })),
  ).rejects.toThrow("Record 2 was changed or moved");
  expect(await verifyAfter((all) => all)).toBe(11);

  await team.cli("audit", "post", "#ops");
  const [head] = /\d+:[\da-f]{40}/.exec(textOf(team.slack.messages(OPS).at(-1)));
  let link = "";
  const rewritten = forged(original).map((entry) => ({
    ...entry,
    link: (link = nextLink(link, entry.record)),
  }));
  await client.hset(`${AUDIT}:head`, "link", link);
  expect(await verifyAfter(() => rewritten)).toBe(11);
  expect(await team.cli("audit", "verify", "--head", head)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("the chain was rewritten"),
  });
  await redis.close();
});

test("archive moves records to a file that can be verified, and the chain goes on from a checkpoint", async () => {
  const team = await teamWithHistory();
  expect((await team.cli("audit", "archive", "old.jsonl")).stdout).toContain("Moved 11 records");
  await team.answerTo("help");
  const file = join(team.folder, "old.jsonl");
  writeFileSync(`${file}.forged`, readFileSync(file, "utf8").replace('"amount":5', '"amount":6'));
  const [live, old, forged, again] = await Promise.all([
    team.cli("audit", "verify"),
    team.cli("audit", "verify", "--file", file),
    team.cli("audit", "verify", "--file", `${file}.forged`),
    team.cli("audit", "archive", "old.jsonl"),
  ]);
  expect(live.stdout).toMatch(/whole: 1 record, from 11:\w{40} to 12:/);
  expect(old.stdout).toMatch(/whole: 11 records/);
  expect([forged.stderr, again.stderr]).toEqual([
    expect.stringContaining("Record 3 was changed"),
    expect.stringContaining("does not exist yet"),
  ]);
  expect(await team.redis.client.xlen(AUDIT)).toBe(1);
});

test("a day that does not exist is refused, and not read as one in the next month", () => {
  expect(momentOf("2028-02-29 09:00 +01:00")).toBe("2028-02-29T08:00:00.000Z");
  expect(() => momentOf("2027-02-29")).toThrow("is not a time");
});
