/** A total that a filer may state, and the kinds to add up when it does not. Each kind may have several names. */
export interface Group {
  total: string[];
  kinds: string[][];
}

export const SHORT_TERM: Group = {
  total: ["ShortTermBorrowings", "ShorttermBorrowings", "NotesAndLoansPayableCurrent"],
  kinds: [
    ["CommercialPaper", "CommercialPapersIssued"],
    ["OtherShortTermBorrowings"],
    ["ShortTermBankLoansAndNotesPayable"],
    ["ShortTermNonBankLoansAndNotesPayable"],
  ],
};
export const DUE_SOON: Group = {
  total: [
    "LongTermDebtCurrent",
    "LongTermDebtAndCapitalLeaseObligationsCurrent",
    "CurrentPortionOfLongtermBorrowings",
  ],
  kinds: [
    ["ConvertibleDebtCurrent", "ConvertibleNotesPayableCurrent"],
    ["NotesPayableCurrent"],
    ["SeniorNotesCurrent"],
    ["LinesOfCreditCurrent"],
    ["LoansPayableCurrent", "LoansPayableToBankCurrent"],
    ["SecuredDebtCurrent"],
    ["UnsecuredDebtCurrent"],
    ["OtherLongTermDebtCurrent"],
  ],
};
export const DUE_LATER: Group = {
  total: [
    "LongTermDebtNoncurrent",
    "LongTermDebtAndCapitalLeaseObligations",
    "NoncurrentPortionOfNoncurrentBorrowings",
  ],
  kinds: [
    ["ConvertibleDebtNoncurrent", "ConvertibleLongTermNotesPayable"],
    ["LongTermNotesAndLoans", "LongTermNotesPayable"],
    ["SeniorLongTermNotes"],
    ["LongTermLineOfCredit"],
    ["LongTermLoansPayable", "LongTermLoansFromBank"],
    ["SecuredLongTermDebt"],
    ["UnsecuredLongTermDebt"],
    ["OtherLongTermDebtNoncurrent"],
    ["NoncurrentPortionOfNoncurrentLoansReceived"],
  ],
};
/** On a sheet that does not divide its liabilities by when they are due. */
export const UNDIVIDED = [
  ["SecuredDebt"],
  ["UnsecuredDebt", "SeniorNotes", "NotesPayable"],
  ["LineOfCredit"],
  ["LoansPayable", "LoansPayableToBank"],
  ["ConvertibleDebt", "ConvertibleNotesPayable"],
  ["SubordinatedDebt"],
  ["AdvancesFromFederalHomeLoanBanks"],
];
/** IFRS filers list bonds beside their borrowings, or within them. */
export const BONDS = {
  current: [
    "CurrentBondsIssuedAndCurrentPortionOfNoncurrentBondsIssued",
    "CurrentNotesAndDebenturesIssuedAndCurrentPortionOfNoncurrentNotesAndDebenturesIssued",
    "CurrentDebtInstrumentsIssued",
  ],
  later: [
    "NoncurrentPortionOfNoncurrentBondsIssued",
    "NoncurrentPortionOfNoncurrentNotesAndDebenturesIssued",
    "NoncurrentDebtInstrumentsIssued",
  ],
  all: ["BondsIssued", "NotesAndDebenturesIssued"],
};
export const LOANS = ["LoansReceived"];
export const ALL_CURRENT = ["DebtCurrent", "CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings"];
/** These should include the part that is due within a year, but are also put on the rest alone. */
export const ALL_LONG_TERM = [
  "LongTermDebt",
  "LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities",
  "LongtermBorrowings",
];
export const EVERYTHING = [
  "Borrowings",
  "DebtLongtermAndShorttermCombinedAmount",
  "DebtAndCapitalLeaseObligations",
];
/** Long-term debt before discounts and costs. */
export const PRINCIPAL = ["DebtInstrumentCarryingAmount"];
export const REPAID_NEXT_YEAR = ["LongTermDebtMaturitiesRepaymentsOfPrincipalInNextTwelveMonths"];
/** Means all notes and loans, but is also put on the short-term ones. */
export const NOTES_AND_LOANS = ["NotesAndLoansPayable"];

export const DEBT_CONCEPTS = [
  ...[SHORT_TERM, DUE_SOON, DUE_LATER].flatMap(({ total, kinds }) => [...total, ...kinds.flat()]),
  ...[
    ...UNDIVIDED,
    ...Object.values(BONDS),
    LOANS,
    ALL_CURRENT,
    ALL_LONG_TERM,
    EVERYTHING,
    PRINCIPAL,
    REPAID_NEXT_YEAR,
    NOTES_AND_LOANS,
  ].flat(),
];
