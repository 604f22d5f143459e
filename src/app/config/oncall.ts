export const onCallKeys = { top: {}, agent: {} };
