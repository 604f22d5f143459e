export { memoryCommands } from "./commands.ts";
export { Memories } from "./memories.ts";
export { memoryBriefer, memorySection } from "./surfaces.ts";
