import { z } from "zod";
import type { BundledServer } from "../bundled.ts";
import { serveTools } from "../define-tool.ts";
import { calculate } from "./calculate.ts";
import { convertUnits } from "./convert-units.ts";
import { timeTools } from "./time-tools.ts";
import { timeZoneSchema } from "../time-zone.ts";

const settings = z.strictObject({ timezone: timeZoneSchema.default("UTC") });

export default {
  settings,
  open: ({ timezone }) => serveTools("utils", [calculate, convertUnits, ...timeTools(timezone)]),
} satisfies BundledServer<z.output<typeof settings>>;
