import { randomUUID } from 'node:crypto';

/**
 * JSON that Python writes back byte for byte after parsing it, since the receivers of 0.1 hash what they have written
 * back. Python gives a small number an exponent of two digits, and cannot encode half of a surrogate pair.
 */
export function pythonJson(value: unknown): string {
  const mark = randomUUID();
  const json = JSON.stringify(value, (_key, member: unknown) => {
    if (typeof member === 'string') return member.replace(/\p{Cs}/gu, '\uFFFD');
    if (typeof member !== 'number' || member === 0 || Math.abs(member) >= 1e-4) return member;
    return mark + member.toExponential().replace(/e-(\d)$/, 'e-0$1');
  });
  return json.replace(new RegExp(`"${mark}([^"]+)"`, 'g'), '$1');
}
