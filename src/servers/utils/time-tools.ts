import { Temporal } from "temporal-polyfill";
import { z } from "zod";
import { type Answer, defineTool, type Tool } from "../define-tool.ts";
import { parseTime } from "./parse-time.ts";
import { timeZoneSchema } from "../time-zone.ts";

const annotations = { readOnlyHint: true, openWorldHint: false };
const time = z
  .string()
  .trim()
  .min(1)
  .max(60)
  .describe("Such as 2027-03-14 15:30, tomorrow 3pm, now, or Unix time");
const amount = z.int().min(-100_000).max(100_000).optional();

export function timeTools(defaultZone: string): Tool[] {
  const timezone = timeZoneSchema.prefault(defaultZone).describe("Such as Europe/Paris, Tokyo or UTC+2");
  return [
    defineTool({
      name: "current_time",
      description: "Gives the date, time and weekday now, in a time zone.",
      annotations,
      input: { timezone },
      run: (args) => present(Temporal.Now.zonedDateTimeISO(args.timezone)),
    }),
    defineTool({
      name: "convert_time",
      description: "Gives what a time in one zone is in another, allowing for daylight saving.",
      annotations,
      input: { time, from: timezone, to: timezone },
      run(args) {
        const source = parseTime(args.time, args.from);
        const { text, data } = present(source.withTimeZone(args.to));
        return { text: `${present(source).text} is ${text}`, data };
      },
    }),
    defineTool({
      name: "add_time",
      description:
        "Moves a time forward, or back with negative amounts. Days and longer keep the time of day.",
      annotations,
      input: {
        time,
        timezone,
        years: amount,
        months: amount,
        weeks: amount,
        days: amount,
        hours: amount,
        minutes: amount,
      },
      run({ time: start, timezone: zone, ...amounts }) {
        // One unit at a time, since a Temporal duration cannot mix signs.
        const steps = Object.entries(amounts).map(([unit, count]) => ({ [unit]: count }));
        if (steps.length === 0) throw new Error("Give an amount to add, such as days: 3.");
        return present(steps.reduce((moved, step) => moved.add(step), parseTime(start, zone)));
      },
    }),
    defineTool({
      name: "time_between",
      description: "Gives the time from start to end, which is negative if end comes first.",
      annotations,
      input: { start: time, end: time, timezone },
      run(args) {
        const [start, end] = [parseTime(args.start, args.timezone), parseTime(args.end, args.timezone)];
        const { days, hours, minutes, seconds } = start.until(end, { largestUnit: "days" });
        const total = Math.trunc((end.epochMilliseconds - start.epochMilliseconds) / 1000);
        return {
          text: `${days} d ${hours} h ${minutes} min ${seconds} s (${total} seconds in all)`,
          data: { days, hours, minutes, seconds, total_seconds: total },
        };
      },
    }),
  ];
}

function present(moment: Temporal.ZonedDateTime): Answer {
  const local = moment.toPlainDateTime().toString({ smallestUnit: "seconds" });
  const weekday = moment.toPlainDate().toLocaleString("en", { weekday: "long" });
  return {
    text: `${weekday} ${local.replace("T", " ")} in ${moment.timeZoneId} (UTC${moment.offset})`,
    data: {
      time: local + moment.offset,
      timezone: moment.timeZoneId,
      weekday,
      unix: Math.floor(moment.epochMilliseconds / 1000),
    },
  };
}
