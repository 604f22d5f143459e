import type { Directory } from "../../core/directory.ts";
import type { Board } from "../../core/outlet.ts";
import type { Catalogue } from "../../core/tools.ts";
import type { Engine } from "../../engine/index.ts";
import type { Store } from "../../storage/index.ts";
import type { Feature } from "../feature.ts";
import { Incidents } from "../incidents/incidents.ts";
import { handoffCommand } from "./command.ts";
import { opsLookUp } from "../oncall/ops.ts";

interface Deps {
  engine: Engine;
  store: Store;
  catalogue: Catalogue;
  directory: Directory;
  board: Board;
}

/** Sums up for the next shift: open incidents, waiting approvals and recent alerts. */
export function handoffFeature({ catalogue, ...deps }: Deps): Feature {
  const lookUp = opsLookUp(deps.engine, catalogue);
  return { commands: [handoffCommand({ ...deps, incidents: new Incidents(deps.store), lookUp })] };
}
