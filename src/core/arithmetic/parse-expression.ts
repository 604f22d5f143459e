import jsep from "jsep";
import { messageOf } from "../errors.ts";

/** Plain brackets are parsed as a call to this name, so that -2^2 and (-2)^2 stay different. */
export const BRACKETS = "_";

const GROUPED_DIGITS = /(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])/g;

/** Reads arithmetic as people write it. jsep's operators are global, so the text is adapted instead. */
export function parseExpression(typed: string): jsep.Expression {
  const source = dropThousandsSeparators(typed.toLowerCase().replace(/\s+/g, " "))
    .replace(/ ?= ?$/, "")
    .replace(/[×·]|(?<=[\d)%] ?)x(?= ?[\d(.])/g, "*")
    .replace(/% ?of\b/g, "%*")
    .replace(/[−–]/g, "-")
    .replaceAll("÷", "/")
    .replaceAll("π", "pi")
    .replaceAll("^", "**")
    .replace(/((?:\d*\.)?\d+(?:e[+-]?\d+)?) ?%(?! ?[\w(.])/g, "($1/100)")
    .replace(/(?<![\w)] ?)\(/g, `${BRACKETS}(`);
  try {
    return jsep(source);
  } catch (error) {
    // The position that jsep gives is in the adapted text, and would mislead.
    const cause = messageOf(error).replace(/ at character \d+$/, "");
    throw new Error(`Cannot read the expression: ${cause}. Write numbers and operators, as in 2 * (3 + 4).`);
  }
}

function dropThousandsSeparators(text: string): string {
  const plain = text.replace(GROUPED_DIGITS, (digits) => digits.replaceAll(",", ""));
  if (plain !== text && /(?:min|max|sum|mean|round) ?\(/.test(text)) {
    throw new Error(
      "A comma here could separate thousands or arguments. " +
        "Drop the thousands separators, and put a space after each comma between arguments.",
    );
  }
  return plain;
}
