import { expect, test } from "vitest";
import { toWholeExhibit } from "../../src/present/exhibit.ts";

const resultWith = (more) => ({
  content: [{ type: "text", text: "Nothing stands out." }],
  structuredContent: { rows: [{ service: "web" }], display: { columns: [{ key: "service" }] }, ...more },
});

test("a table stands in for a server's words only if the rest of its data reads well", () => {
  expect(toWholeExhibit(resultWith({ total: 1 }))).toMatchObject({ notes: ["Total: 1"], replacesText: true });
  expect(toWholeExhibit(resultWith({ compared: { services: 3 } }))).not.toHaveProperty("replacesText");
});
