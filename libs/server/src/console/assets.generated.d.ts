// `npm run build:console` writes assets.generated.ts. Until it has, this stands in for it in type checks.
export const SCRIPT: string;
export const STYLE: string;
