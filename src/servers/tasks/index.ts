import { z } from "zod";
import type { BundledServer, Host } from "../bundled.ts";
import { anyCase } from "../choice.ts";
import { defineTool, serveTools, type Tool } from "../define-tool.ts";
import { table } from "../table-hints.ts";
import { addTask, completeTask, listTasks, PRIORITIES, type Task } from "./tracker.ts";

const settings = z.strictObject({});

export default {
  settings,
  open: (_settings, host) => serveTools("tasks", [listTool(host), addTool(host), completeTool(host)]),
} satisfies BundledServer<z.output<typeof settings>>;

function listTool(host: Host): Tool {
  return defineTool({
    name: "list_tasks",
    description: "Lists the team's tasks, by priority and then oldest first.",
    annotations: { readOnlyHint: true, openWorldHint: false },
    input: {
      status: anyCase(z.enum(["open", "done", "all"]).default("open")),
      limit: z.int().min(1).max(200).default(50),
      offset: z.int().min(0).default(0).describe("How many tasks to skip"),
    },
    async run({ status, limit, offset }) {
      const all = await listTasks(await host.storage());
      const tasks = all.filter((task) => status === "all" || task.status === status);
      const rows = tasks.slice(offset, offset + limit);
      const display = table("Tasks", "id", "title", "priority", "status");
      const heading = `${rows.length} of ${tasks.length} tasks (status: ${status}).`;
      return {
        text: [heading, ...rows.map(describe)].join("\n"),
        data: { total: tasks.length, rows, display },
      };
    },
  });
}

function addTool(host: Host): Tool {
  return defineTool({
    name: "add_task",
    description: "Adds a task to the team's tracker.",
    annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false },
    input: {
      title: z.string().trim().min(1).max(200),
      priority: anyCase(z.enum(PRIORITIES).default("medium")),
      description: z.string().trim().max(10_000).default(""),
    },
    async run(draft, call) {
      const task = await addTask(await host.storage(), draft, call);
      return { text: `Added ${describe(task)}`, data: task };
    },
  });
}

function completeTool(host: Host): Tool {
  return defineTool({
    name: "complete_task",
    description: "Marks a task as done. It cannot be reopened.",
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
    input: { id: z.int().min(1).describe("From list_tasks") },
    async run({ id }, call) {
      const task = await completeTask(await host.storage(), id, call);
      return { text: `${task.changed ? "Completed" : "Already completed:"} ${describe(task)}`, data: task };
    },
  });
}

function describe({ id, priority, status, title, description }: Task): string {
  const detail = description.length > 120 ? `${description.slice(0, 120)}…` : description;
  return `#${id} [${priority}, ${status}] ${title}${detail && `: ${detail}`}`.replace(/\s+/g, " ");
}
