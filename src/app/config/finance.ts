export const financeKeys = { top: {}, agent: {} };
