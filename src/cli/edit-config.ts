import { writeFileSync } from "node:fs";
import { isMap, parseDocument, type Document } from "yaml";
import { readConfig } from "../app/config/config-file.ts";
import { Problem } from "../core/errors.ts";

/** Changes a config file, keeping its comments and its `${VARIABLES}`. */
export function editConfig<Result>(file: string, change: (document: Document) => Result): Result {
  const document = parseDocument(readConfig(file));
  if (document.errors[0] || !isMap(document.contents))
    throw new Problem("bad_config", `${file} is not a valid config. Run \`countersign doctor\` to see why.`);
  const result = change(document);
  writeFileSync(file, document.toString({ lineWidth: 0, flowCollectionPadding: false }));
  return result;
}
