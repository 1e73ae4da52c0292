import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { JsonInput } from '../forms/inputs.js';
import type { JsonSchema } from '../forms/json-schema.js';
import { completed, SchemaField } from '../forms/schema-field.js';
import type { CardSkill, Metadata, Part } from '../protocol.js';
import { Problem } from '../shell/problem.js';
import { jsonIn } from '../shell/refusal.js';
import { inputSchemaOf } from './agent.js';
import { Attachments, partOf } from './attachments.js';
import type { Conversation } from './conversation.js';

interface Content {
  text: string;
  data?: unknown;
  files: File[];
  /** Raised whenever the content is set from outside its inputs, which then start afresh. */
  edition: number;
}

/** Takes a new task's input or the answer to a question: in a form where there is a schema, and otherwise as text. */
export function Composer({ conversation, skill }: { conversation: Conversation; skill?: CardSkill }): VNode {
  const [content, setContent] = useState<Content>({ text: '', files: [], edition: 0 });
  const [metadata, setMetadata] = useState<unknown>();
  const [shows, setShows] = useState({ json: false, metadata: false });
  const [error, setError] = useState<Error>();
  const form = useRef<HTMLFormElement>(null);

  const question = conversation.waiting.value;
  const answerSchema = question?.status.message?.metadata?.answerSchema as JsonSchema | undefined;
  const schema = question ? answerSchema : skill && inputSchemaOf(skill.id);
  const change = (changes: Partial<Content>): void => setContent((held) => ({ ...held, ...changes }));
  const restart = (fresh?: Partial<Content>): void =>
    setContent(({ edition }) => ({ text: '', files: [], ...fresh, edition: edition + 1 }));

  // What was entered for one schema means nothing under the next.
  const subject = useRef(question);
  useLayoutEffect(() => {
    if (subject.current !== question) restart({ text: content.text, files: content.files });
    subject.current = question;
  }, [question]);

  // The inputs were just replaced, and the focus would go with them.
  useLayoutEffect(() => {
    const isLost = document.activeElement === document.body || form.current!.contains(document.activeElement);
    if (content.edition === 0 || !isLost) return;
    form.current!.querySelector<HTMLElement>('input, textarea, select')?.focus();
    form.current!.scrollIntoView({ block: 'nearest' });
  }, [content.edition]);

  const send = async (): Promise<void> => {
    const { text, data, files } = content;
    const typed: Part[] = schema ? [{ data: completed(data, schema) }] : text || !files.length ? [{ text }] : [];
    const parts = [...typed, ...(await Promise.all(files.map(partOf)))];
    if (conversation.isBusy.value) return;
    conversation.send({ parts, skill, metadata: shows.metadata ? (metadata as Metadata) : undefined }, restart);
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    setError(undefined);
    send().catch(setError);
  };
  const sendOnEnter = (event: KeyboardEvent): void => {
    const isProse = event.target instanceof HTMLTextAreaElement && !event.target.matches('.code');
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    if (!isProse && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    form.current!.requestSubmit();
  };

  const label = question ? 'Answer' : schema ? 'Input' : 'Message';
  const input = { label, required: true, value: content.data, onChange: (data: unknown) => change({ data }) };
  const examples = question ? [] : (skill?.examples ?? []).filter((text) => !schema || jsonIn(text) !== undefined);
  return (
    <form ref={form} class="composer" aria-label="Composer" onSubmit={submit} onKeyDown={sendOnEnter}>
      <div key={content.edition} class="inputs">
        {schema && shows.json && <JsonInput {...input} schema={{}} />}
        {schema && !shows.json && <SchemaField {...input} schema={schema} root={schema} depth={0} />}
        {!schema && (
          <textarea
            aria-label={label}
            placeholder={question ? 'Answer the question' : `Message${skill ? ` for ${skill.name}` : ''}`}
            rows={2}
            value={content.text}
            onInput={({ currentTarget }) => change({ text: currentTarget.value })}
          />
        )}
        {shows.metadata && (
          <JsonInput label="Metadata" schema={{}} required={false} value={metadata} onChange={setMetadata} />
        )}
      </div>
      <Examples examples={examples} onChoose={(text) => restart({ text, data: jsonIn(text), files: content.files })} />
      <Problem error={error} />
      <div class="row">
        <Attachments files={content.files} onChange={(files) => change({ files })} />
        {schema && <Toggle label="As JSON" on={shows.json} onChange={(json) => setShows({ ...shows, json })} />}
        <Toggle label="Metadata" on={shows.metadata} onChange={(on) => setShows({ ...shows, metadata: on })} />
        <button class="primary send" aria-disabled={conversation.isBusy.value}>
          Send
        </button>
      </div>
    </form>
  );
}

function Examples({ examples, onChoose }: { examples: string[]; onChoose: (example: string) => void }): VNode | null {
  if (examples.length === 0) return null;
  return (
    <div class="row" role="group" aria-label="Examples">
      <span class="hint">Examples</span>
      {examples.map((example, index) => (
        <button key={index} type="button" class="chip" title={example} onClick={() => onChoose(example)}>
          {example}
        </button>
      ))}
    </div>
  );
}

function Toggle({ label, on, onChange }: { label: string; on: boolean; onChange: (on: boolean) => void }): VNode {
  return (
    <button type="button" class="small" aria-pressed={on} onClick={() => onChange(!on)}>
      {label}
    </button>
  );
}
