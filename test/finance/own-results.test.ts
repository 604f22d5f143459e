import { expect, test } from "vitest";
import { call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { BOB, buttonsOf, DAN, startTeam, textOf } from "../support/team.ts";

const STAFF = Array.from({ length: 60 }, (_, n) => ({ name: `person-${n}`, salary: 91_000 + n * 137 }));
const lookUp = call("bank.balance", { account: "team" });

async function startPayroll(script) {
  const team = await startTeam({ script, config: { helper: { figure_check: true } } });
  team.bank.handlers.balance = () => JSON.stringify(STAFF);
  const lastFile = (under) =>
    team.slack.fileData(team.replies(under).findLast(({ files }) => files).files[0].id).toString();
  return { team, lastFile };
}

test("a look-up is not drawn unasked, and the next person gets no more of it than was shown", async () => {
  const { team, lastFile } = await startPayroll([
    lookUp,
    say("60, from $91,000 up."),
    say("No."),
    say("Here."),
  ]);
  const under = await team.ask("How many are in my team? No names or pay, and don't send a CSV");
  await team.settled();
  const [reply, ...more] = team.replies(under);
  expect([more, textOf(reply).includes("person-")]).toEqual([[], false]);

  const bob = { under, user: BOB };
  const { call: id } = (await team.audit()).find(({ type }) => type === "call");
  for (const text of ["table", "csv", `table ${id}`, `csv ${id}`, `sources ${id}`])
    expect(await team.answerTo(text, bob)).toContain("looked up for someone else");
  expect(await team.answerTo("can I have that as CSV?", bob)).toBe("No.");

  expect(await team.answerTo("sources", bob)).toContain("$91,000\t–\tSalary");
  expect(await team.answerTo("sources", { under })).toContain("$91,000\tperson-0");

  await team.click(DAN, reply, buttonsOf(reply).at(-1));
  expect(await team.answerTo("table", bob)).toMatch(
    /only what was shown[^]*person-39\t\d+\n(?![^]*person-40)/,
  );
  for (const text of ["csv", "send it as CSV"]) {
    expect(await team.answerTo(text, bob)).toContain("only what was shown");
    expect(lastFile(under).match(/person-/g)).toHaveLength(40);
  }
  await team.answerTo("csv", { under });
  expect(lastFile(under).match(/person-/g)).toHaveLength(60);
});

test("a model draws a table by naming it, and reaches only the requester's own results", async () => {
  const marker = say("Here.\n[table: bank__balance]");
  const script = [lookUp, say("60."), marker, marker];
  const { team } = await startPayroll(script);
  const under = await team.ask("How many?");
  await team.settled();
  expect(await team.answerTo("list them", { under, user: BOB })).toBe("Here.");
  expect(await team.answerTo("list them", { under })).toMatch(/^Here\.\nName\tSalary\nperson-0/);
});

test("a model cannot send the rest of one person's long result to the next", async () => {
  let id;
  const { team } = await startPayroll((request) => {
    const heard = lastHeard(request);
    id ??= /give the id (\S+)/.exec(JSON.stringify(request.contents))?.[1];
    if (heard.endsWith("look")) return lookUp;
    return heard.endsWith("send it") ? call("send_file", { id }) : say("Done.");
  });
  team.bank.handlers.balance = () => "private ".repeat(5000);
  const under = await team.ask("look");
  await team.settled();
  expect(await team.answerTo("send it", { under, user: BOB })).toBe("Done.");
  expect(await team.answerTo("send it", { under })).toContain("bank.balance.txt");
});
