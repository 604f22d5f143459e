// It is JavaScript so that the worker can import it too.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** In pixels. DejaVu's letters are about as wide as Verdana's, whose widths the package lists. */
export function widthOf(text, fontSize) {
  return (require("anafanafo")(text, { font: "10px Verdana" }) * fontSize) / 10;
}
