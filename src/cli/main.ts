import { exitWith } from "./lifetime.ts";
import { createProgram } from "./program.ts";

createProgram().parseAsync().catch(exitWith);
