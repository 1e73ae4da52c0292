import type { VNode } from 'preact';
import type { Artifact, Part } from '../protocol.js';
import { FilePart } from './file-part.js';
import { Json, LongText } from './long-text.js';

export function Parts({ parts }: { parts: Part[] }): VNode {
  return (
    <div class="parts">
      {parts.map((part, index) => (
        <OnePart key={index} part={part} />
      ))}
    </div>
  );
}

function OnePart({ part }: { part: Part }): VNode {
  if (part.text !== undefined) return <LongText text={part.text} />;
  return part.data === undefined ? <FilePart part={part} /> : <Json value={part.data} />;
}

export function Artifacts({ artifacts }: { artifacts: Artifact[] }): VNode {
  // A takeover leaves blank what the earlier run had written.
  const filled = artifacts.filter(({ parts }) => parts.some(({ text }) => text !== ''));
  return (
    <>
      {filled.map(({ artifactId, name, description, parts }) => (
        <figure key={artifactId} class="artifact">
          {(name || description) && <figcaption>{[name, description].filter(Boolean).join(' · ')}</figcaption>}
          <Parts parts={parts} />
        </figure>
      ))}
    </>
  );
}
