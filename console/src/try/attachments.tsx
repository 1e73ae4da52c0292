import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { formatBytes } from '../content/format.js';
import type { Part } from '../protocol.js';

interface AttachmentsProps {
  files: File[];
  onChange(this: void, files: File[]): void;
}

export function Attachments({ files, onChange }: AttachmentsProps): VNode {
  const picker = useRef<HTMLInputElement>(null);
  const add = (input: HTMLInputElement): void => {
    onChange([...files, ...input.files!]);
    input.value = '';
  };
  return (
    <>
      <input ref={picker} type="file" multiple hidden onChange={({ currentTarget }) => add(currentTarget)} />
      <button type="button" class="small" onClick={() => picker.current?.click()}>
        Attach files
      </button>
      {files.map((file, index) => (
        <button
          key={index}
          type="button"
          class="chip"
          aria-label={`Remove ${file.name}`}
          onClick={() => onChange(files.toSpliced(index, 1))}
        >
          {file.name} · {formatBytes(file.size)} ✕
        </button>
      ))}
    </>
  );
}

export function partOf(file: File): Promise<Part> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be read: ${reader.error?.message}`));
    reader.onload = () => {
      const [, raw = ''] = (reader.result as string).split(';base64,');
      resolve({ raw, filename: file.name, mediaType: file.type || undefined });
    };
    reader.readAsDataURL(file);
  });
}
