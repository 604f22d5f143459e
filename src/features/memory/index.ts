export { memoryCommands } from "./commands.ts";
export { Memories } from "./memories.ts";
export { memoryContext } from "./context.ts";
export { memorySection } from "./home.ts";
