/** One tagged number. `on` is its dimensions, as `Axis=prefix:Member`. */
export interface Tag {
  concept: string;
  span: string;
  value: number;
  on?: string[];
  unit?: "usd" | "shares" | "perShare";
  /** Printed in parentheses, though tagged as positive. */
  negated?: boolean;
}

const UNITS = `<xbrli:unit id="usd"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>
<xbrli:unit id="shares"><xbrli:measure>xbrli:shares</xbrli:measure></xbrli:unit>
<xbrli:unit id="perShare"><xbrli:divide><xbrli:unitNumerator><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unitNumerator>
<xbrli:unitDenominator><xbrli:measure>xbrli:shares</xbrli:measure></xbrli:unitDenominator></xbrli:divide></xbrli:unit>`;

/** Writes a made-up filing in inline XBRL. Call `page` last, since it lists the contexts that the tables used. */
export function inlineDocument() {
  const contexts = new Map<string, string>();

  function contextOf({ span, on = [] }: Pick<Tag, "span" | "on">): string {
    const [end, start] = span.split("/").reverse();
    const period = start
      ? `<xbrli:startDate>${start}</xbrli:startDate><xbrli:endDate>${end}</xbrli:endDate>`
      : `<xbrli:instant>${end}</xbrli:instant>`;
    const members = on
      .map((each) => each.split("="))
      .map(
        ([axis, member]) =>
          `<xbrldi:explicitMember dimension="us-gaap:${axis}">${member}</xbrldi:explicitMember>`,
      );
    const body = `<xbrli:entity><xbrli:segment>${members.join("")}</xbrli:segment></xbrli:entity><xbrli:period>${period}</xbrli:period>`;
    if (!contexts.has(body)) contexts.set(body, `c-${contexts.size + 1}`);
    return contexts.get(body)!;
  }

  function number(tag: Tag): string {
    const name = tag.concept.includes(":") ? tag.concept : `us-gaap:${tag.concept}`;
    const fact = `<ix:nonFraction unitRef="${tag.unit ?? "usd"}" contextRef="${contextOf(tag)}" name="${name}" format="ixt:num-dot-decimal" scale="0"${tag.value < 0 ? ' sign="-"' : ""}>${Math.abs(tag.value).toLocaleString("en")}</ix:nonFraction>`;
    return tag.value < 0 || tag.negated ? `(${fact})` : fact;
  }

  const cell = (html: string) =>
    `<td style="padding:2px 1pt;text-align:left;vertical-align:bottom"><div><span style="font-family:'Times New Roman',serif;font-size:10pt;font-weight:400;line-height:100%">${html}</span></div></td>`;
  const table = (rows: [label: string, ...tags: Tag[]][]) =>
    `<table>${rows.map(([label, ...tags]) => `<tr>${cell(label)}${tags.map((tag) => cell("$") + cell(number(tag))).join("")}</tr>`).join("")}</table>`;

  const security = (symbol: string, title: string, span: string) => {
    const context = contextOf({ span, on: [`StatementClassOfStockAxis=x:Listing${contexts.size}Member`] });
    const tag = (name: string, text: string) =>
      `<ix:nonNumeric contextRef="${context}" name="dei:${name}">${text}</ix:nonNumeric>`;
    return `<p>${tag("Security12bTitle", title)} ${tag("TradingSymbol", symbol)}</p>`;
  };

  const page = (...parts: string[]) =>
    `<html><head><title>made-up</title></head><body><div style="display:none"><ix:header><ix:resources>${[...contexts].map(([body, id]) => `<xbrli:context id="${id}">${body}</xbrli:context>`).join("")}${UNITS}</ix:resources></ix:header></div>${parts.join("\n")}</body></html>`;
  return { number, table, security, page };
}

export const paragraphs = (...texts: string[]) =>
  texts.map((text) => `<div><span>${text}</span></div>`).join("");
