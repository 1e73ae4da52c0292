import type { VNode } from 'preact';
import type { Part } from '../protocol.js';
import { formatBytes } from './format.js';

/** Not SVG, which is a document. */
const PICTURE = /^image\/(png|jpeg|gif|webp|avif)$/;

/** A file's URL is shown, and neither fetched nor linked: whoever sent it chose it. */
export function FilePart({ part: { raw, url, filename, mediaType = '' } }: { part: Part }): VNode {
  const name = filename ?? 'File';
  return (
    <div class="file">
      {raw !== undefined && PICTURE.test(mediaType) && <img src={`data:${mediaType};base64,${raw}`} alt={name} />}
      <div class="row">
        <bdi>{name}</bdi>
        <span class="hint">{[mediaType, raw !== undefined && sizeOf(raw)].filter(Boolean).join(' · ')}</span>
        {raw !== undefined && (
          <button type="button" class="small" aria-label={`Save ${name}`} onClick={() => save(raw, name)}>
            Save
          </button>
        )}
      </div>
      {url !== undefined && <code>{url}</code>}
    </div>
  );
}

function sizeOf(base64: string): string {
  const padding = base64.slice(-2).split('=').length - 1;
  return formatBytes(Math.floor(((base64.length - padding) * 3) / 4));
}

/** Always as plain bytes, so that the browser never opens the file as a page of this origin. */
function save(base64: string, download: string): void {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download }).click();
  URL.revokeObjectURL(href);
}
