import type { Declaration } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import type { Declarations, Declared } from "./declarations.ts";
import { TRIVIAL_TOOL } from "./probe.ts";
import { searchTool } from "./tool-search.ts";

/** How many of the tools that a conversation has found stay declared. */
const KEPT_FOUND = 40;

/** Sends these declarations in a prompt that holds nothing else. Returns the provider's words if it refuses them. */
export type Probe = (tools: Declaration[]) => Promise<string | undefined>;

/** A tool whose declaration the provider refuses in every form, with the provider's words. */
export type Dropped = { name: string; why: string };

export interface Offered {
  declarations: Declaration[];
  /** The servers' tools among them. */
  chosen: Declared[];
  dropped: Dropped[];
}

/** Chooses the declarations that one model gets, and learns which of them its provider refuses. */
export class ToolOffer {
  #searchAbove: number;
  /** By name and version, so that a tool that its server fixes is tried again. With a `why`, the loose form is refused too. */
  readonly #refused = new Map<string, { why?: string }>();

  constructor(searchAbove: number) {
    this.#searchAbove = searchAbove;
  }

  choose(all: Declarations, found: readonly string[]): Offered {
    const searching = all.size > this.#searchAbove;
    const wanted = searching
      ? found
          .slice(-Math.min(KEPT_FOUND, Math.max(8, this.#searchAbove)))
          .flatMap((name) => all.get(name) ?? [])
      : [...all.values()];
    const offered: Offered = {
      declarations: searching ? [searchTool(all)] : [],
      chosen: [],
      dropped: [],
    };
    for (const each of wanted) {
      const form = this.#formOf(each);
      if (form) {
        offered.declarations.push(form);
        offered.chosen.push(each);
      } else
        offered.dropped.push({ name: each.tool.name, why: this.#refused.get(keyOf(each.tool))?.why ?? "" });
    }
    return offered;
  }

  /**
   * One bad declaration fails a whole request, and the error need not name it. This halves the list until it has
   * found each. Returns whether it learned anything that changes the next offer.
   */
  async learn({ chosen }: Offered, probe: Probe, report: (tool: Tool) => void): Promise<boolean> {
    const accepts = async (some: Declared[]): Promise<boolean> =>
      (await probe(some.flatMap((each) => this.#formOf(each) ?? []))) === undefined;
    if (chosen.length === 0 || (await accepts(chosen))) return false;
    if ((await probe([TRIVIAL_TOOL])) !== undefined) return false;

    const culprits = await culpritsIn(chosen, accepts);
    for (const { tool, loose } of culprits) {
      this.#refused.set(keyOf(tool), { why: await probe([loose]) });
      report(tool);
    }
    if (culprits.length > 0) return true;
    // Each half passes alone, so the list as a whole is too much for this provider.
    const before = this.#searchAbove;
    this.#searchAbove = Math.min(before, Math.floor(chosen.length / 2));
    return this.#searchAbove < before;
  }

  #formOf({ tool, full, loose }: Declared): Declaration | undefined {
    const refused = this.#refused.size > 0 && this.#refused.get(keyOf(tool));
    if (!refused) return full;
    return refused.why === undefined ? loose : undefined;
  }
}

function keyOf({ name, version }: Tool): string {
  return `${name} ${version}`;
}

/** Those that are refused on their own, in a list that is refused. */
async function culpritsIn(
  refused: Declared[],
  accepts: (some: Declared[]) => Promise<boolean>,
): Promise<Declared[]> {
  if (refused.length === 1) return refused;
  const middle = refused.length >> 1;
  const culprits: Declared[] = [];
  for (const half of [refused.slice(0, middle), refused.slice(middle)]) {
    if (!(await accepts(half))) culprits.push(...(await culpritsIn(half, accepts)));
  }
  return culprits;
}
