import type { ComponentChildren, VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { jsonIn } from '../shell/refusal.js';
import { choicesOf, type JsonSchema } from './json-schema.js';

export interface InputProps {
  label: string;
  schema: JsonSchema;
  required: boolean;
  /** Undefined while the field is empty. Typed inputs read it once, since half-typed text has no value. */
  value: unknown;
  onChange(this: void, value: unknown): void;
}

const INPUT_TYPES = new Map([
  ['date', 'date'],
  ['email', 'email'],
  ['uri', 'url'],
  ['url', 'url'],
]);

export function StringInput(props: InputProps): VNode {
  const { schema, value, onChange } = props;
  const type = INPUT_TYPES.get(schema.format ?? '');
  const shared = {
    value: typeof value === 'string' ? value : '',
    minLength: schema.minLength,
    placeholder: defaultOf(schema) ?? schema.format,
    onInput: (event: Event) => onChange((event.target as HTMLInputElement).value || undefined),
  };
  return (
    <Labelled {...props}>
      {(control) =>
        type ? <input {...control} {...shared} type={type as 'text'} /> : <textarea {...control} {...shared} rows={1} />
      }
    </Labelled>
  );
}

export function NumberInput(props: InputProps): VNode {
  const { schema, value, onChange } = props;
  const [initial] = useState(typeof value === 'number' ? `${value}` : '');
  const isWhole = schema.type === 'integer';
  return (
    <Labelled {...props}>
      {(control) => (
        <input
          {...control}
          type="number"
          defaultValue={initial}
          step={isWhole ? 1 : 'any'}
          // Steps count from the minimum.
          min={isWhole && schema.minimum !== undefined ? Math.ceil(schema.minimum) : schema.minimum}
          max={schema.maximum}
          placeholder={defaultOf(schema)}
          onInput={({ currentTarget: input }) => onChange(input.value === '' ? undefined : input.valueAsNumber)}
        />
      )}
    </Labelled>
  );
}

export function ChoiceInput(props: InputProps): VNode {
  const { schema, value, onChange } = props;
  const choices = choicesOf(schema) ?? [];
  return (
    <Labelled {...props}>
      {(control) => (
        <select
          {...control}
          value={JSON.stringify(value) ?? ''}
          onChange={({ currentTarget }) => onChange(jsonIn(currentTarget.value))}
        >
          <option value="">{schema.default === undefined ? '' : `Default: ${defaultOf(schema)}`}</option>
          {choices.map((choice, index) => (
            <option key={index} value={JSON.stringify(choice)}>
              {shown(choice)}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

export function JsonInput(props: InputProps): VNode {
  const [initial] = useState(JSON.stringify(props.value, undefined, 2) ?? '');
  const read = (input: HTMLTextAreaElement): void => {
    try {
      props.onChange(input.value.trim() ? JSON.parse(input.value) : undefined);
      input.setCustomValidity('');
    } catch (error) {
      input.setCustomValidity((error as Error).message);
    }
  };
  return (
    <Labelled {...props} wide>
      {(control) => (
        <textarea
          {...control}
          class="code"
          rows={3}
          spellcheck={false}
          placeholder="JSON"
          defaultValue={initial}
          onInput={({ currentTarget }) => read(currentTarget)}
        />
      )}
    </Labelled>
  );
}

interface Control {
  id: string;
  required: boolean;
  'aria-describedby'?: string;
}

function Labelled(props: InputProps & { wide?: boolean; children(control: Control): ComponentChildren }): VNode {
  const { label, schema, required, wide } = props;
  const id = useId();
  return (
    <div class={wide ? 'field wide' : 'field'}>
      <label for={id} class={required ? 'required' : undefined}>
        {label}
      </label>
      {props.children({ id, required, 'aria-describedby': schema.description && `${id}-hint` })}
      {schema.description && <small id={`${id}-hint`}>{schema.description}</small>}
    </div>
  );
}

function defaultOf(schema: JsonSchema): string | undefined {
  return schema.default === undefined ? undefined : shown(schema.default);
}

function shown(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
