export { memoryCommands } from "./commands.ts";
export { Memories } from "./memories.ts";
export { memoryContext, memorySection } from "./surfaces.ts";
