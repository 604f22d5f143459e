export function widthOf(text: string, fontSize: number): number;
