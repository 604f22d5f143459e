import { exitWith } from "./lifetime.ts";
import { createProgram } from "./program.ts";

await createProgram().parseAsync().catch(exitWith);
