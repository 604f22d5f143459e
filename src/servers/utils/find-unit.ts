import type { Unit } from "convert";
import { conversions, MeasureKind } from "convert/conversions";
import { closest } from "fastest-levenshtein";

interface KnownUnit {
  id: Unit;
  name: string;
  /** Such as "length". */
  measure: string;
}

// Everyday spellings that the library lacks, or reads as a unit nobody means (millibits).
const ALIASES = new Map([
  ["sec", "s"],
  ["secs", "s"],
  ["mins", "min"],
  ["hr", "h"],
  ["hrs", "h"],
  ["kgs", "kg"],
  ["kbit", "kb"],
  ["mbit", "Mb"],
  ["gbit", "Gb"],
  ["centigrade", "C"],
]);

const UNITS = [...conversions].flatMap(([kind, { units }]) =>
  units.flatMap(({ names, symbols }) => {
    const spellings = [...names, ...symbols];
    const [name = ""] = spellings;
    const unit = { id: name as Unit, name, measure: MeasureKind[kind].toLowerCase() };
    const isFractionOfBit =
      kind === MeasureKind.Data && /^(deci|centi|milli|micro|nano|pico|femto)/.test(name);
    return isFractionOfBit ? [] : [{ unit, spellings }];
  }),
);

/** Every unit that the text could mean, in any case. */
function findUnits(typed: string): { unit: KnownUnit; sameCase: boolean }[] {
  const tidy = typed
    .trim()
    .replace(/\s+/g, " ")
    .replace(/[‘’′]/g, "'")
    .replace(/[“”″]/g, '"')
    .replace(/^(?:degrees? |deg |[°º] ?)(?=\w)/i, "")
    .replace("^", "");
  const text = ALIASES.get(tidy.toLowerCase()) ?? tidy;
  const found = UNITS.filter(({ spellings }) =>
    spellings.some((s) => s.toLowerCase() === text.toLowerCase()),
  );
  if (found.length === 0) {
    const known = UNITS.flatMap(({ spellings }) => spellings);
    const nearest = closest(text, known);
    throw new Error(
      `"${typed}" is not a known unit. The nearest is "${nearest}". Currencies are not supported.`,
    );
  }
  return found.map(({ unit, spellings }) => ({ unit, sameCase: spellings.includes(text) }));
}

/** Reads two units as the same measure: next to "F", "c" is Celsius and not a cup. */
export function findPair(from: string, to: string): [KnownUnit, KnownUnit] {
  const [sources, targets] = [findUnits(from), findUnits(to)];
  const pairs = sources.flatMap((source) =>
    targets
      .filter((target) => target.unit.measure === source.unit.measure)
      .map((target) => ({ source, target, fit: Number(source.sameCase) + Number(target.sameCase) })),
  );
  const [best, next] = pairs.toSorted((a, b) => b.fit - a.fit);
  if (!best) {
    const measures = (found: typeof sources) =>
      [...new Set(found.map(({ unit }) => unit.measure))].join(" or ");
    throw new Error(`Cannot convert ${from} (${measures(sources)}) to ${to} (${measures(targets)}).`);
  }
  if (next?.fit === best.fit) {
    const readings = [best, next].map(({ source, target }) => `${source.unit.name} to ${target.unit.name}`);
    throw new Error(`${from} to ${to} could mean ${readings.join(", or ")}. Write the units in full.`);
  }
  return [best.source.unit, best.target.unit];
}
