import { describe, expect, it } from 'vitest';
import { ArtifactText, textOfArtifacts } from './artifact-text.js';
import type { Part } from './model/message.js';

const parts: Part[] = [{ text: 'The to' }, { text: 'tal:' }, { data: 1 }, { data: 2 }, { text: '' }, { text: 'Bye' }];
const asJson = ({ data }: Part) => JSON.stringify(data);

describe('the text of artifacts', () => {
  it('runs chunks on, and gives other parts and other artifacts their own lines', () => {
    const artifacts = [parts, [{ raw: 'AA==' }], [{ text: 'More' }]].map((parts) => ({ artifactId: 'a', parts }));
    expect(textOfArtifacts(artifacts)).toBe('The total:\nBye\nMore');
    expect(textOfArtifacts(artifacts, asJson)).toBe('The total:\n1\n2\nBye\nMore');
  });

  it.each([undefined, asJson])('is the same when read chunk by chunk (%#)', (describePart) => {
    const text = new ArtifactText(describePart);
    expect(parts.map((part) => text.read([part])).join('')).toBe(new ArtifactText(describePart).read(parts));
  });
});
