import type { Request } from "../../../core/request.ts";
import type { Change } from "../../../storage/index.ts";
import type { Engine } from "../../../engine/index.ts";

/** Stores what a person typed. `stop`, `pause` and `resume` skip the thread's queue, or they would wait for the run that they must interrupt. */
export async function submitTyped(engine: Engine, request: Request, also: Change[] = []): Promise<void> {
  const { id, thread, requester: by, place, at } = request;
  const words = request.text.replace(/^`|[`.!]+$/g, "");
  if (/^(?:stop|cancel)$/i.test(words)) await engine.stop({ id, thread, by, place, at });
  else if (/^(?:pause|resume)(?: all)?(?: writes)?$/i.test(words)) {
    await engine.submit(
      { id, thread: `slack:brake:${by.id}`, requester: by, place, at, text: words, planner: "command" },
      also,
    );
  } else await engine.submit(request, also);
}
