const RAISING_STYLE = /(?<!-)top: ?-[2-9]|vertical-align: ?super/i;
/** Such as `1`, `1,2` or `(2)(3)`. */
const MARKS = /^(?!.*\d{3})[\s\d(),]+$/;
const [PLAIN, RAISED] = ["0123456789()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾"];

export const isRaised = (tag: string, style = ""): boolean =>
  tag === "sup" || ((tag === "span" || tag === "font") && RAISING_STYLE.test(style));

/** In plain digits, a footnote's number would read as a figure, or as the last digit of the one before it. */
export const asSuperscript = (text: string): string =>
  MARKS.test(text) ? text.replace(/[\d()]/g, (each) => RAISED.charAt(PLAIN.indexOf(each))) : text;

/** A letter stays plain between raised parentheses. */
const MARK = new RegExp(`⁽[a-z]⁾|[${RAISED}](?:[, ]*[${RAISED}])*`, "g");

export const withoutMarks = (text: string): string => text.replace(MARK, "").trim();
