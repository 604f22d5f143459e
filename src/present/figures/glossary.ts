import { LRUCache } from "lru-cache";
import { MARGINS } from "./formulas.ts";

/**
 * What analysts call the lines of a statement. Lines that no result holds are here too, so that
 * "goodwill of $94.9B" is not taken for a sentence about the line before it.
 */
const NAMES: Record<string, string> = {
  revenue:
    "revs?\\b|erlöse|erträge|umsätze|facturación|faturamento|vendas|ventes|revenus|营业收入|(?:net |operating )?(?<!dollar (?:of|in) (?:\\S+ )?)(?:revenues?|sales)(?! dollar)|top.?line|takings|turnover|umsatz\\p{L}*|ingresos|ventas|chiffre d.affaires|receitas?(?: líquida)?|ricavi|fatturato|omzet|売上高?|营收|收入|매출액?|выручка",
  cost_of_revenue:
    "costs? of (?:revenues?|sales|goods(?: sold)?)|cogs|(?<=in )goods sold|co[uû]ts? des ventes|cost[eo]s? de ventas|custos? d[ea]s? vendas|umsatzkosten|(?:direct|production|product|merchandise) costs",
  gross_profit:
    "bruttoergebnis|rohertrag|(?:utile|margine) lordo|(?:bénéfice|profit) brut|(?:utilidad|ganancia) bruta|売上総利益|毛利润?|gross (?:profits?|income)|bruttogewinn|beneficio bruto|lucro bruto",
  research: "research(?: (?:and|&) development)?|r&d|研究開発費|研发费用|forschung\\p{L}*|i\\+d|p&d",
  selling:
    "(?:(?:selling|marketing|general),? ){1,3}(?:and|&) admin(?:istrati(?:ve|on))?|selling (?:costs|expenses)|g&a|sg&a|overheads?",
  operating_expenses: "operating expenses?|opex|non-?interest expenses?",
  operating_income:
    "operative[nrs]? (?:ergebnis|gewinn|verlust)|betriebs(?:gewinn|verlust)|résultat d.exploitation|(?:beneficio|resultado) de explotación|(?:utile|risultato) operativo|(?:lucro|resultado|prejuízo) operacional|(?:utilidad|pérdida) operativa|营业利润|op(?:erating|\\.)? (?:income|inc\\.?|profits?|loss(?:es)?|earnings|results?)|(?:income|profit|loss|earnings) from operations|ebit|segment (?:profit|income)|betriebsergebnis|résultat opérationnel|(?:beneficio|resultado) operativo|営業利益",
  ebitda: "ebitda",
  pretax_income:
    "vorsteuer\\p{L}+|ebt|pbt|pre-?tax (?:income|profit|earnings|loss)|(?:(?:income|profit|earnings) )?before (?:income )?tax(?:es)?|pre-?tax",
  interest_expense:
    "interest (?:expenses?|costs?|bill|payments?|charges?)|finance costs|zinsaufw\\p{L}+|gastos (?:financieros|por intereses)",
  net_interest_income: "net interest income",
  tax: "(?:income )?tax(?:es)?(?: expenses?| charges?| bill| provision)?|provision for (?:income )?taxes|(?<=the )provision(?! for)|steuern|impuestos|impôts|impostos",
  net_income:
    "ni(?= *[:|$])|bénéfices?|beneficios?|ganancias?(?: netas?)?|lucros?|(?:netto)?winst|verlust|konzern(?:gewinn|ergebnis)|net (?:income|profits?|earnings|loss(?:es)?)|(?:income|profit|loss|earnings) attributable to(?! (?:non|minor|common))|bottom.?line|after.tax (?:profits?|income|earnings)|prejuízo|(?:profit )?after tax(?:es)?|(?:netto)?gewinn|jahresüberschuss|(?:beneficio|ingreso|utilidad) net[oa]|(?:bénéfice|résultat) net|perte nette|pérdida neta|netto(?:verlust|ergebnis)|(?:lucro|prejuízo) líquido|utile netto|perdita netta|純損失|純利益|净利润|순이익",
  consolidated_income:
    "(?:net )?(?:income|loss|profit),? (?:with|including|before) (?:minority|non-?controlling) interests?|consolidated (?:net )?(?:income|profit|loss)|(?:loss|profit|income)(?<=(?:including|before) (?:minority|non-?controlling) interests?,? [^.,;]{0,30})",
  minority_income: "income of minority interests",
  common_income:
    "common (?:share|stock)?holders|(?:net(?: income)?|income|earnings|profit) (?:available |attributable )?to common(?: (?:share|stock)?holders| stock)?",
  basic_eps: "basic (?:eps|(?:earnings|loss) per share)|(?:per|a) basic share|basic(?! shares)",
  diluted_eps:
    "bpa(?: dilué| diluido)?|(?:beneficio|ganancia|lucro) por a(?:cción|ção)|bénéfice par action|utile per azione|ergebnis je aktie|1株当たり\\p{L}{0,4}利益|每股收益|diluted (?:eps|earnings|(?:earnings|loss) per share)|earnings per share diluted|(?:per|a) diluted share(?! count)|after dilution|diluted(?! shares)",
  dividends_per_share: "dividends? per (?:common )?share|dps",
  basic_shares: "basic (?:weighted )?(?:count|shares?(?: count)?)|weighted (?:average )?shares",
  diluted_shares:
    "diluted (?:weighted )?(?:count|average(?: shares)?|shares?(?: count| outstanding)?)|weighted average shares diluted",
  shares_outstanding: "shares outstanding|outstanding shares",
  cash: "trésorerie|efectivo|caixa|caja|cassa|liquidità|現金|现金|liquiden? mittel|barmittel|cash(?: (?:and|&) (?:cash )?equivalents| balance| on hand| pile| position| reserves?)?(?! terms| basis| dividend| cow)|war chest|on hand|(?<=in )the bank(?!['’]s)",
  investments: "(?:short-term|current) (?:investments|securities)|marketable securities",
  liquid_funds:
    "liquid (?:funds|assets)|cash (?:and|plus|&) (?:short.term )?(?:investments|(?:marketable )?securities)",
  receivables: "(?:accounts |trade )?receivables?",
  inventory: "inventory|inventories|vorräte|inventarios|estoques|存货",
  current_assets: "current assets",
  property:
    "property(?:, plant,? (?:and|&) equipment)?|plant (?:and|&) equipment(?<!(?:on|in|into) (?:new )?plant.{12,14})|(?:net )?pp&e|fixed assets",
  assets:
    "activos? totale?s?|total (?:du bilan|des actifs|de l.actif)|ativos? tota(?:l|is)|総資産|总资产|assets|asset base|everything (?:it|the company) owns|balance sheet(?= (?:as a whole|grew|shrank|expanded|of|total))|(?<=(?:illion|\\d[MBT]|% of (?:the|its)) )balance sheet|bilanzsumme",
  payables: "(?:accounts |trade )?payables?",
  deposits: "einlagen|dépôts|depósitos|deposits|存款|預金",
  current_liabilities:
    "current liabilities|(?:near|short).term (?:obligations|liabilities)(?= of| were| are| tot)",
  current_debt:
    "(?:current|(?:short|near).term) (?:debt|borrowings)|class(?:ifi)?ed as current|(?:debt|borrowings) (?:is |are |falls? |comes? |coming |falling )?(?:due|matur\\w+|current|short.term)|current (?:portion|maturities)|(?:(?:is|are|was|falls?) )?(?:due|matur\\w+) (?:within|inside|in) (?:a|one|the next|(?:the next )?(?:12|twelve)) (?:year|months)",
  long_term_debt:
    "(?:non-?current|long(?:er)?.(?:term|dated)) (?:debt|borrowings)|(?:debt|borrowings) (?:is|are) (?:non-?current|long.term)",
  debt: "(?:gross )?debt(?: load)?|borrowings?(?! costs?)|ow(?:e[sd]|ing)(?: its| to)* (?:lenders|banks|bondholders)|(?:finanz)?schulden|(?:gesamt)?verschuldung|deuda|dette|dívida|debito|有利子負債|债务",
  net_debt:
    "netto(?:verschuldung|schulden)|dette nette|deuda neta|dívida líquida|net debt|(?:debt,? )?net of cash",
  net_cash: "net cash(?: position)?",
  liabilities: "liabilities|verbindlichkeiten|pasivos?|passivos?|passif|负债",
  retained_earnings: "retained earnings|accumulated deficit",
  equity:
    "capitaux propres|patrim[oô]nio (?:neto|netto|líquido|de los accionistas)|純資産|(?:(?:share|stock)holders['’]? )?equity|(?:share|stock)holders['’]? deficit|book value|net assets|eigenkapital",
  working_capital: "working capital",
  depreciation:
    "depreciation(?: (?:and|&) amorti[sz]ation)?|d&a|abschreibungen|amortissements|amortizaci\\p{L}+|depreciaç\\p{L}+|ammortamenti",
  share_compensation:
    "(?:share|stock)(?:.based)? comp(?:ensation)?|sbc|(?:stock|equity|share).(?:based )?(?:pay|awards)|equity comp(?:ensation)?",
  operating_cash_flow:
    "(?<=[\\d.]+ ?\\w* )that the business generated|cashflow aus \\p{L}+|flux de trésorerie (?:opérationnel|d.exploitation)|営業キャッシュ・?フロー|经营\\p{L}{0,2}现金流|operating cash(?: ?flows?)?|(?:net )?cash(?: flows?)? (?:generated |provided |used )?(?:from|by|in) operat(?:ions|ing activities)|operating activities|operations (?:generated|produced|provided|brought in|used|consumed)|operations(?<=(?:burn|used)\\w* [^,;]{0,30}(?:in|on) operations)|ocf|op(?:erating|\\.)? cf|operative[nr]? cashflow|flujo de caja operativo|(?:fluxo de )?caixa operacional",
  capex:
    "(?<=(?:on|in|into) (?:new )?)(?:plants?|equipment|factories|capital projects)|immobilisations|investitionen|investissements|inversiones|investimentos|設備投資|资本支出|capital (?:expenditures?|spend(?:ing)?|investments?|outlays?)|capex",
  free_cash_flow:
    "free cash(?:.?flows?)?|free cf|after capex(?=,)|fcf|flujo de caja libre|自由现金流|フリー・?キャッシュ・?フロー|freie[nr]? cashflow|fluxo de caixa livre|flux de trésorerie disponible",
  investing_cash_flow:
    "investing(?: cash flows?| activities| outflows?|(?= [a-z]+(?:ed|ght|ook)\\b))|net cash flow from investing",
  financing_cash_flow:
    "financing(?: cash flows?| activities| outflows?|(?= [a-z]+(?:ed|ght|ook)\\b))|net cash flow from financing",
  dividends_paid: "dividends paid|dividend payments",
  buybacks:
    "(?:its )?own (?:stock|shares)|aktienrückk\\p{L}+|rachats? d.actions|recompr(?:as?|ou|ó)|自社株買い|(?:share |stock )?(?:repurchases?|buy-?backs?)|repurchas(?:ed|ing)|b(?:ought|uying) back",
  shareholder_returns: "shareholder returns|capital returns?",
  change_in_cash: "change in cash",
  price:
    "(?:share |stock )?prices?|stock is at|(?<!(?:is|are|was|were|ly|very|so) )clos(?:es?|ing prices?)(?! to| of| behind| enough| second)",
  market_value: "market (?:values?|cap(?:itali[sz]ation)?)",
  enterprise_value: "enterprise value|ev(?= ?/| of|:)",
  headcount: "headcount|employees",
  marketing: "(?:sales and )?marketing|advertising",
  interest_income: "interest income",
  other_income: "non-?operating (?:income|items|gains?)|other income",
  total_costs: "total (?:costs|expenses)(?: and expenses)?",
  leases: "lease (?:liabilities|obligations)",
  goodwill: "goodwill",
  backlog: "backlog|bookings",
  deferred_revenue: "(?:deferred|unearned|recurring) revenue",
  impairment: "impairments?|write-?(?:down|off)s?",
  restructuring: "restructuring",
  adjusted: "(?:adjusted|non-gaap) (?:ebitda|eps|earnings|net income|(?:operating|gross) (?:income|margin))",
  gross_margin: `gm(?= *[:|\\d])|gross (?:profit )?margins?|gross(?=(?:,| and) (?:operating|net)[a-z, ]{0,12} margins)|bruttomarge|margen bruto|marge brute|margem bruta|粗利益?率|毛利率`,
  operating_margin:
    "(?:operating(?: profit)?|ebit|op\\.?) margins?|operating(?=,? and (?:gross|net) margins)|operative marge|margen operativo|marge (?:opérationnelle|d.exploitation)|margem operacional|margine operativo|営業利益率|营业利润率",
  net_margin:
    "(?:net(?: profit| income)?|profit) margins?|net(?= and (?:gross|operating) margins)|nettomarge|margen neto|marge nette|margem líquida|margine netto|純利益率|净利率",
  pretax_margin: "pre-?tax margins?",
  ebitda_margin: "ebitda margins?",
  free_cash_flow_margin: "(?:free cash.flow|fcf) margins?",
  tax_rate: "(?:effective )?(?:income )?tax rates?|effective rates?|taxed at",
  return_on_equity:
    "returns? on (?:\\S+ )?equity|roe|(?<=% )on (?:its )?equity|净资产收益率|retorno sobre o patrimônio|eigenkapitalrendite",
  return_on_assets: "returns? on (?:\\S+ )?assets|roa|(?<=% )on (?:its )?assets",
  return_on_capital: "returns? on (?:invested )?capital|roic",
  debt_to_equity: "debt(?:.to.|/)equity(?: ratio)?|d/e",
  liabilities_to_equity: "liabilities.to.equity(?: ratio)?",
  current_ratio: "current ratios?|liquidez corrente|current(?= and quick ratios)",
  quick_ratio: "quick ratios?|acid.test",
  interest_cover: "interest cover(?:age)?(?: ratio)?|cover(?:s|ed) (?:its )?interest",
  price_to_earnings:
    "p/e(?: ratio| multiple)?|pe ratio|price.to.earnings(?: ratio)?|earnings multiple|(?<=(?:\\dx|×|times) )(?:trailing )?earnings",
  price_to_sales: "p/s(?: ratio)?|price.to.sales(?: ratio)?",
  price_to_book: "p/b(?: ratio)?|price.to.book(?: ratio)?",
  assets_turnover_ratio: "asset turn(?:over|s)",
  cash_ratio: "cash ratio",
  cash_conversion_ratio: "cash conversion",
  equity_ratio: "equity ratio|eigenkapitalquote|自己資本比率",
  free_cash_flow_yield: "(?:free cash.flow|fcf) yield",
  earnings_yield: "earnings yields?",
  dividend_yield: "(?:dividend )?yield(?:s|ed|ing)?",
  payout_ratio: "payout ratios?",
};

const EPS = ["diluted_eps", "basic_eps"];

/** Words that may mean any of several lines, by those lines. `eps` and `margin` stand for every kind. */
const LOOSE_NAMES = {
  eps: "eps|(?:earnings|loss|profit) per share|per.share (?:earnings|loss)|gewinn je aktie",
  "eps dividends_per_share price":
    "per.share|a share(?! of| price)|/share|each share|je aktie|por acción|par action|por ação|per azione",
  "net_income consolidated_income segment_profit gain eps": "profits?|loss(?:es)?",
  "net_income segment_profit operating_income dividend_yield": "income(?! statement)",
  "net_income segment_profit eps": "earnings",
  "operating_expenses total_costs": "operating costs?",
  margin: "margins?",
  "operating_cash_flow free_cash_flow":
    "cash flows?|cash generation|cash burn|cash(?<=\\b(?:generat\\w+|thr[eo]ws? off|produc\\w+|brought in|burn\\w+|consumed) [^,;]{0,30})",
  "dividends_paid dividends_per_share dividend_yield": "dividend(?:s|e[ns]?|os?|i)?|配当金?",
  "interest_expense interest_income net_interest_income": "interest(?! rates?| in)",
  "shares_outstanding basic_shares diluted_shares": "share count|(?<=(?:[mb]illion|\\d[MB]|fewer) )shares",
  "debt_to_equity liabilities_to_equity": "leverage",
  "minority_interests minority_income":
    "minority (?:interests?|(?:share)?holders)|non-?controlling interests?",
  price: "day(?:['’]s)? change|on the day",
  "shareholder_returns dividends_paid dividends_per_share payout_ratio": "payouts?|distributions",
};

/** Words that only hint at a line. `growth` is that of the amount before it, or else of revenue. */
const HINTS = {
  "net_income segment_profit gain price eps":
    "lost|los(?:es|ing)|(?<!out-)earn(?:ed|s|ing)?|ke(?:pt|eps)(?= (?:\\w+ )?\\W?\\d)|nett(?:ed|ing)|cleared(?= \\$)|ganó|gana|perdió|verdiente|verlor|gagné|perdu|lucrou|perdeu",
  revenue: "sold|sell(?:s|ing)?|factur\\p{L}+|vend(?:e|ió)|faturou|setzte",
  "net_income segment_profit revenue eps": "ma(?:de|kes|king)(?! up| it)",
  "operating_cash_flow operating_income operating_margin operating_expenses":
    "operations(?! abroad| overseas| outside)|(?<!non-?)operating(?! (?:segment|unit|division|business))",
  "gross_profit gross_margin": "gross(?! (?:revenue|sales|figure|total|borrow))(?<!(?:illion|\\dB) gross)",
  "net_income net_margin net_debt":
    "net(?! (?:of|it|out|to|total|increase|decrease|change|(?:in|out)flow))(?<!\\ba net)",
  financing_cash_flow: "financing",
  free_cash_flow: "(?<=(?:illion|\\d[MB]) )(?:free|left)",
  operating_income: "after (?:overheads?|operating (?:costs|expenses)|opex)",
  current_debt: "short.term",
  long_term_debt: "long.term|long.dated|non-?current|due later",
  "current_assets current_liabilities current_debt":
    "(?<=(?:\\d\\w*|illion|them|it|balance) (?:is |are |was |were )?)current",
  investing_cash_flow: "investing",
  capex: "reinvest\\w*",
  payables: "(?<=ow(?:e[sd]|ing) (?:its )?)suppliers|suppliers (?:are|were) owed",
  "minority_interests minority_income": "minority|non-?controlling",
  "return return_on_equity return_on_assets": "returns?",
  "operating_cash_flow free_cash_flow": "burn(?:ed|t|s|ing)?|consumed",
  "debt net_debt liabilities receivables": "owe[sd]|owing",
  "value end_value market_value price_to_earnings":
    "valued at|worth(?= (?:\\w+ )?\\W*\\d)|capitali[sz]ed at|values|valuation",
  "value end_value": "balance(?= (?:is|of|stands))",
  "dividend_yield dividends_paid dividends_per_share": "pays|paying",
  "shareholder_returns dividends_paid dividends_per_share dividend_yield":
    "pa(?:id|ys?|ying) out|distribut(?:e[sd]|ing)|(?:hand(?:s|ed|ing)|sent|g[ai]ves?) back(?= \\W?\\d| (?:about|roughly|nearly))",
  "shareholder_returns return dividends_paid": "returned|returning|to (?:its )?(?:investors|owners)",
  "shareholder_returns dividends_paid net_income equity": "shareholders",
  price:
    "trad(?:e[sd]|ing)|shares (?:are )?at|chang(?:es|ed|ing) hands|clos(?:ed|ing) (?:at|as)|notiert|kostet|cotiza|cote|noteert|negociad[ao]|株価|股价",
  growth: "growth|grow(?:s|ing|er)|cagr",
  "operating_expenses cost_of_revenue total_costs": "expenses|costs|cost base",
};

const KINDS: Record<string, string[]> = { eps: EPS, margin: Object.values(MARGINS) };

export const GLOSSARY = [NAMES, LOOSE_NAMES, HINTS].flatMap((table) =>
  Object.entries<string>(table).map(([lines, pattern]) => {
    const ids = lines.split(" ").flatMap((line) => KINDS[line] ?? line);
    return { pattern, ids, isHint: table === HINTS };
  }),
);

export const isKnownLine = (line: string): boolean => Object.hasOwn(NAMES, line);

export const isRate = (line: string): boolean =>
  /_margin$|_rate$|^return_on|_yield$|_ratio$|_to_|_cover$/.test(line);

/** The lines that a loose name may mean after this one: "margin" after operating income, "per share" after a profit. */
export const relatedTo = (line: string): string[] => [
  `current_${line}`,
  ...(MARGINS[line] ? [MARGINS[line]] : []),
  ...(line === "net_income" ? EPS : line.startsWith("dividend") ? ["dividends_per_share"] : []),
];

/** Whether a line adds up over time, so that a quarter's is not the year's. A balance is the same for both. */
export const isFlow = (line: string): boolean =>
  isKnownLine(line) &&
  !/^(?:net_)?cash$|^liquid|debt|assets|liabilities|equity|ables$|^inve[ns]t(?:ory|ments)|^property|^deposits|^retained|outstanding|^price|_value$|_ratio$|_yield$|^working/.test(
    line,
  );

const WHOLE = Object.entries(NAMES).map(([line, names]) => ({
  line,
  name: new RegExp(`^(?:total )?(?:${names})$`, "iu"),
}));
const CHANGE =
  /\b(?:growth|changes?(?: in percent| percent| in)?|\d+-year|cagr|compound(?: annual)?|yoy|(?:on|from) a year (?:before|earlier)|a year|per year|rate)\b|[,:()%]/gi;

/** The line that a column's label names, and whether the column holds its change instead of its level. */
export const lineOf = (label: string): Named => labels.memo(label);

type Named = { line: string; change?: "yearly" | "compound" };

// A result repeats its labels in every row.
const labels = new LRUCache<string, Named>({ max: 1000, memoMethod: readLabel });

function readLabel(label: string): Named {
  const known = (name: string): string | undefined =>
    /^(?:eps|earnings per share)$/i.test(name) ? EPS[0] : WHOLE.find((each) => each.name.test(name))?.line;
  const own = label.toLowerCase().replaceAll(" ", "_");
  const whole = known(label);
  if (whole || !/growth|change|cagr|yoy/i.test(label)) return { line: whole ?? own };
  const rest = label.replace(CHANGE, "").trim();
  const line = /^day/i.test(rest) ? "price" : /^earnings$/i.test(rest) ? "net_income" : (known(rest) ?? own);
  return { line, change: /cagr|compound/i.test(label) ? "compound" : "yearly" };
}
