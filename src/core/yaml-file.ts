import {
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  Scalar,
  visit,
  type Document,
} from "yaml";
import { withoutCurledQuotes } from "./saved-text.ts";

export type Path = (string | number)[];

/** YAML that a person wrote. Curled quotes count as quotes, and it knows the line of each of its values. */
export class YamlFile {
  readonly name: string;
  readonly document: Document;
  readonly #lines = new LineCounter();

  constructor(name: string, source: string) {
    this.name = name;
    this.document = parseDocument(source, {
      lineCounter: this.#lines,
      prettyErrors: false,
      merge: true,
      logLevel: "error",
    });
    visit(this.document, {
      Scalar(_role, node) {
        if (node.type === Scalar.PLAIN && typeof node.value === "string")
          node.value = withoutCurledQuotes(node.value);
      },
    });
  }

  /** `FILE:LINE` of where a path leads, or as far as it goes. */
  placeOf(path: Path): string {
    return `${this.name}:${this.lineOf(path)}`;
  }

  lineOf(path: Path): number {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const step of path) {
      const pair = isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
        : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      const marker = pair?.key ?? node;
      if (isNode(marker)) offset = marker.range?.[0] ?? offset;
    }
    return this.#lines.linePos(offset).line;
  }

  /** `FILE:LINE` of a character. */
  placeAt(offset: number): string {
    return `${this.name}:${this.#lines.linePos(offset).line}`;
  }
}
