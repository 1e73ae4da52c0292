/** The opening of something that an error may be quoting. */
const QUOTATION = /(?<=["'`]|: )[^"'`\\\n]{4,24}/g;

/** Each header's value, and the token by itself where a scheme such as `Bearer` comes first. */
export function secretsIn(headers: Record<string, string> = {}): string[] {
  return Object.values(headers).flatMap((value) => [value, value.trim().split(' ').at(-1)!]);
}

export function withoutSecrets(said: string, secrets: string[]): string {
  return secrets.filter(Boolean).reduce((text, secret) => text.replaceAll(secret, '[secret]'), said);
}

/** A server's words up to where they first quote one of the texts. Quotations come escaped and cut, so no end is sought. */
export function untilQuotation(said: string, texts: string[]): string {
  for (const { 0: opening, index } of said.matchAll(QUOTATION)) {
    if (texts.some((text) => text.includes(opening)))
      return `${said.slice(0, index)}[the rest quotes the conversation]`;
  }
  return said;
}
