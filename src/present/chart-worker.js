// Turns each Vega specification into a PNG. It is JavaScript because a worker starts without the TypeScript loader.
import { on } from "node:events";
import { readFile } from "node:fs/promises";
import { parentPort } from "node:worker_threads";
import { initWasm, Resvg } from "@resvg/resvg-wasm";
import { parse, textMetrics, View } from "vega";
import { widthOf } from "./text-width.js";

const read = (path) => readFile(new URL(path));

await initWasm(read(import.meta.resolve("@resvg/resvg-wasm/index_bg.wasm")));
// A slim container has no font of its own. Despite its name, this file has more scripts than Latin.
const font = await read(
  import.meta.resolve("@fontsource/dejavu-sans/files/dejavu-sans-latin-400-normal.woff2"),
);
// Vega has no canvas to measure text on.
textMetrics.width = ({ fontSize }, text) => widthOf(text, fontSize);

for await (const [spec] of on(parentPort, "message")) {
  const svg = await new View(parse(spec), { renderer: "none" }).toSVG();
  const drawing = new Resvg(svg, { font: { fontBuffers: [font] } });
  const image = drawing.render();
  const png = image.asPng();
  // WebAssembly's memory is not collected.
  image.free();
  drawing.free();
  parentPort.postMessage(png, []);
}
