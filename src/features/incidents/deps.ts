import type { Directory } from "../../core/directory.ts";
import type { Board } from "../../core/outlet.ts";
import type { Engine } from "../../engine/index.ts";
import type { Store } from "../../storage/index.ts";
import type { LookUp } from "../oncall/ops.ts";
import type { Incidents } from "./incidents.ts";

export interface IncidentDeps {
  incidents: Incidents;
  engine: Engine;
  store: Store;
  board: Board;
  directory: Directory;
  lookUp: LookUp;
  /** Where cards go. Left out, each goes to the channel in which it was declared. */
  channel?: string;
}
