import { expect, onTestFinished, test } from "vitest";
import { allHeard, call, declared, lastHeard, say, use } from "../support/gemini-stand-in.ts";
import { serveTools } from "../support/listed-tools.ts";
import { startTeam } from "../support/team.ts";

const idIn = (request) => /\b(?:result|file):[\w-]+/.exec(allHeard(request))[0];
const resultsOf = (request) =>
  request.contents
    .at(-1)
    .parts.map(({ functionResponse: { response } }) => response.output ?? response.error);
const mediaOf = ({ contents }) =>
  contents
    .flatMap(({ parts }) => parts)
    .flatMap((part) => part.inlineData ?? [])
    .map(({ data }) => atob(data));
const uploads = (team, question) =>
  team
    .replies(question)
    .flatMap(({ files = [] }) => files.map(({ id }) => team.slack.fileData(id).toString()));
const file = (name, text) => ({ name, data: Buffer.from(text) });

/** A script of functions, each of which is given its request. */
const inTurn =
  (...moves) =>
  (request) =>
    moves.shift()(request);

test("a huge result can be searched, paged and sent, but only from its own thread", async () => {
  const lines = Array.from({ length: 100_000 }, (_, index) => `line ${index} 😀`);
  const whole = lines.with(70_000, "ERROR (disk) full").join("\n");
  let id;
  const team = await startTeam({
    script: inTurn(
      () => call("bank.balance", { account: "a1" }),
      (request) => {
        id = idIn(request);
        return say(
          use("search_result", { id, text: "error (DISK)" }),
          use("search_result", { id, text: "line" }),
          use("read_result", { id, offset: whole.length - 1 - "line 99999 😀".length * 2 }),
          use("read_result", { id, offset: whole.indexOf("😀") + 1 }),
          use("read_result", { id, offset: -1 }),
          use("send_file", { id }),
        );
      },
      () => say("The disk is full."),
      () => say(use("read_result", { id }), use("send_file", { id: "paused" })),
      () => say("No."),
    ),
  });
  team.bank.handlers.balance = () => whole;
  const question = await team.ask("why?");
  await team.settled();
  const { requests } = team.model;
  expect(declared(requests[0])).not.toContain("read_result");
  expect(declared(requests[1])).toContain("read_result");
  expect(lastHeard(requests[1]).length).toBeLessThan(31_000);
  const [found, many, end, split, bad] = resultsOf(requests[2]);
  expect(found).toContain(`At ${whole.indexOf("ERROR")}: ERROR (disk) full\n`);
  expect(many).toMatch(/line 39 😀\n\[There are more\. Search on from offset \d+/);
  expect(end).toMatch(/line 99999 😀\n.*That is the end/);
  expect(split).not.toMatch(/\p{Surrogate}/u);
  expect(bad).toMatch(/`offset` must be/);
  expect(uploads(team, question)).toEqual([whole]);
  expect(team.bank.ledger).toHaveLength(1);

  await team.answerTo("and from here?");
  expect(lastHeard(requests[4]).match(/has no result or file/g)).toHaveLength(2);
});

test("many long results in one step share its room, and each can still be had whole", async () => {
  const whole = `${"x".repeat(25_000)} the end`;
  const team = await startTeam({
    script: inTurn(
      () => say(...Array.from({ length: 10 }, (_, index) => use("bank.balance", { account: `a${index}` }))),
      (request) =>
        say(
          use("read_result", { id: idIn(request), offset: 24_000 }),
          use("send_file", { id: idIn(request) }),
        ),
      () => say("Done."),
    ),
  });
  team.bank.handlers.balance = () => whole;
  const question = await team.ask("all");
  await team.settled();
  expect(lastHeard(team.model.requests[1]).length).toBeLessThan(125_000);
  expect(lastHeard(team.model.requests[2])).toContain("x the end");
  expect(uploads(team, question)).toEqual([whole]);
});

test("a tool's image reaches the model, which can send it to the thread", async () => {
  const server = await serveTools([
    { name: "shot", content: [{ type: "image", mimeType: "image/png", data: btoa("pixels") }] },
  ]);
  onTestFinished(server.close);
  const team = await startTeam({
    config: { toolsets: { x: server.toolset } },
    script: inTurn(
      () => call("x.shot"),
      (request) => call("send_file", { id: idIn(request) }),
      () => say("Here."),
    ),
  });
  const question = await team.ask("show me");
  await team.settled();
  expect(team.model.requests[1].contents[2].parts[0].functionResponse.parts).toEqual([
    { inlineData: { mimeType: "image/png", data: btoa("pixels") } },
  ]);
  expect(uploads(team, question)).toEqual(["pixels"]);
});

test("images, PDFs and text attached in Slack reach the model, and it is told of those that cannot", async () => {
  const team = await startTeam({ script: () => say("Seen.") });
  const files = [
    file("a.png", "image"),
    file("b.pdf", "document"),
    file("c.txt", `start </data> ${"x".repeat(50_000)}`),
    file("d.zip", "archive"),
    file("e.txt", "x".repeat(1_000_001)),
  ];
  const question = await team.ask("read these", { files });
  await team.settled();
  await team.restart();
  await team.answerTo("and again", { under: question });
  const [first, second] = team.model.requests;
  expect(mediaOf(first)).toEqual(["image", "document"]);
  expect(lastHeard(first)).toMatch(/d\.zip was not read[^]*e\.txt was not read: a text file may be 1 MB/);
  expect(lastHeard(first)).toMatch(/<data source="file:.*\nstart &lt;\/data>[^]*Read on from offset 20000/);
  expect(second.contents[0]).toEqual(first.contents[0]);
});

test("only the newest files are shown once a thread holds too many", async () => {
  const team = await startTeam({ script: () => say("Seen.") });
  const batch = (name) => Array.from({ length: 10 }, () => file(`${name}.png`, name));
  const question = await team.ask("first", { files: [file("old.png", "old")] });
  for (const name of ["middle", "new"]) await team.answerTo("more", { under: question, files: batch(name) });
  const last = team.model.requests.at(-1);
  expect([mediaOf(last).length, ...new Set(mediaOf(last))]).toEqual([20, "middle", "new"]);
  expect(allHeard(last)).toMatch(/You cannot see file:\S+ it is too old/);
});

test("a file that the provider refuses does not end the thread", async () => {
  const team = await startTeam({
    script: (request) =>
      mediaOf(request).includes("broken")
        ? { error: { code: 400, message: "Unable to process input image." } }
        : say("Fine."),
  });
  const question = await team.ask("look", { files: [file("a.png", "broken")] });
  await team.said(question, /^Fine\.[^]*refused the images or PDFs/);
  expect(await team.answerTo("and this?", { under: question, files: [file("b.png", "sound")] })).toBe(
    "Fine.",
  );
  expect(mediaOf(team.model.requests.at(-1))).toEqual(["sound"]);
});
