import { Problem } from "../../core/errors.ts";
import type { Command } from "../../core/planner.ts";
import { count, listed } from "../../core/words.ts";
import type { Controls } from "../../engine/index.ts";
import { askerOf } from "../asker-of.ts";

const EVERYTHING: { pattern: string; time?: string } = { pattern: "*" };

/** The stars in `*delete*` are a pattern's, and not bold. */
const asTyped = (words: string): string => words;

export function pauseCommands(controls: Controls): Command[] {
  return [
    {
      name: "pause",
      usage: "pause [PATTERN] [for 2h]",
      example: "pause for 5m",
      group: "Permissions",
      guidance: "PATTERN is a toolset or a tool. `pause` alone holds every write until `resume`.",
      summary: "holds all writes, or those of some tools, everywhere (admins)",
      tidy: asTyped,
      takes: (rest) => controls.pauseWords(rest) !== undefined,
      async next(rest, context) {
        const words = controls.pauseWords(rest) ?? EVERYTHING;
        await controls.pause(words, askerOf(context));
        const { pattern, time } = words;
        const [what, resume] =
          pattern === "*" ? ["All writes", "resume"] : [`Writes of \`${pattern}\``, `resume ${pattern}`];
        return {
          text: `**${what} are paused**${time ? ` for ${time}` : ""}, on every process. Reads go on. Say \`${resume}\` to let writes run again.`,
        };
      },
    },
    {
      name: "resume",
      usage: "resume [PATTERN]",
      example: "resume",
      group: "Permissions",
      summary: "lets writes run again (admins)",
      tidy: asTyped,
      takes(rest) {
        const words = controls.pauseWords(rest);
        return words !== undefined && words.time === undefined;
      },
      async next(rest, context) {
        const words = controls.pauseWords(rest);
        if (!words || words.time)
          throw new Problem(
            "bad_resume",
            "Nothing was resumed. Say `resume` alone, or with a tool's name or pattern.",
          );
        await controls.resume(words, askerOf(context));
        const left = (await controls.holds()).map(({ pattern, until }) => {
          const time = until ? ` for ${count(Math.ceil((until - Date.now()) / 60_000), "more minute")}` : "";
          return `${pattern === "*" ? "all writes" : `\`${pattern}\``}${time}`;
        });
        const state =
          left.length > 0
            ? `Still paused: ${listed(left)}. \`resume\` alone ends every pause.`
            : "Writes are running again.";
        return { text: `${state} Any that waited over 15 minutes will ask anew.` };
      },
    },
  ];
}
