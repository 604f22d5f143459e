export const clientsKeys = { top: {}, agent: {} };
