import { expect, test } from "vitest";
import tasks from "../../../src/servers/tasks/index.ts";
import { approved, connectBundled } from "../../support/bundled-client.ts";
import { openStorage } from "../../support/storage.ts";

const titles = ({ rows }) => rows.map((row) => row.title);

test("lists by status, most pressing first, a page at a time", async () => {
  const { data } = await connectBundled(tasks);
  await data("add_task", { title: "Tidy", priority: "low" });
  const { id } = await data("add_task", { title: "Review" });
  await data("add_task", { title: "Fix", priority: " HIGH " });
  await data("complete_task", { id });

  expect(titles(await data("list_tasks"))).toEqual(["Fix", "Tidy"]);
  expect(titles(await data("list_tasks", { status: "Done" }))).toEqual(["Review"]);
  expect(await data("list_tasks", { status: "all", limit: 1, offset: 1 })).toMatchObject({
    total: 3,
    rows: [{ title: "Review", priority: "medium" }],
  });
});

test("a call sent to two processes at once adds one task, with who asked and who approved", async () => {
  const storage = await openStorage();
  const servers = await Promise.all(
    [1, 2].map(() => connectBundled(tasks, {}, { storage: async () => storage })),
  );
  const [first, second] = await Promise.all(
    servers.map(({ data }) => data("add_task", { title: "Once" }, approved("c1"))),
  );

  expect(second).toEqual(first);
  expect(first).toMatchObject({ requested_by: "person U0ALICE", approved_by: ["U0BOB"] });
  expect((await servers[0].data("list_tasks")).total).toBe(1);
});

test("of two completions at once, one changes the task", async () => {
  const { data } = await connectBundled(tasks);
  const { id } = await data("add_task", { title: "Race" });
  const results = await Promise.all([data("complete_task", { id }), data("complete_task", { id })]);
  expect(results.filter((result) => result.changed)).toHaveLength(1);
});

test("refuses an unknown id, a blank title, an unknown priority and a misspelt argument", async () => {
  const { error } = await connectBundled(tasks);
  expect(await error("complete_task", { id: 7 })).toContain("no task 7");
  expect(await error("add_task", { title: "  " })).toContain("title");
  expect(await error("add_task", { title: "A", priority: "asap" })).toContain("medium");
  expect(await error("add_task", { title: "A", priorty: "high" })).toContain("priorty");
});

test("a store that fails while saving leaves the outcome unknown", async () => {
  const storage = await openStorage();
  const { call, data } = await connectBundled(tasks, {}, { storage: async () => storage });
  const { id } = await data("add_task", { title: "A" });
  storage.commit = () => Promise.reject(new Error("connection lost"));
  expect(await call("complete_task", { id })).toMatchObject({ isError: true, outcome: "unknown" });
});

test("only listing claims to be read-only, and defaults are declared", async () => {
  const tools = await (await connectBundled(tasks)).tools();
  expect(tools.filter((tool) => tool.annotations?.readOnlyHint).map((tool) => tool.name)).toEqual([
    "list_tasks",
  ]);
  expect(tools[1].inputSchema).toMatchObject({
    required: ["title"],
    properties: { priority: { default: "medium" } },
  });
});
