import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { isJsonObject } from '../protocol.js';
import { ChoiceInput, JsonInput, NumberInput, StringInput, type InputProps } from './inputs.js';
import { kindOf, memberOf, resolved, type JsonSchema } from './json-schema.js';

interface FieldProps extends InputProps {
  root: JsonSchema;
  depth: number;
}

const FIELDS = {
  choice: ChoiceInput,
  string: StringInput,
  number: NumberInput,
  json: JsonInput,
  object: ObjectField,
  list: ListField,
};

/** The inputs for any JSON Schema. What has no better form is taken as JSON. */
export function SchemaField(props: FieldProps): VNode {
  const schema = resolved(props.schema, props.root);
  const Field = FIELDS[kindOf(schema, props.depth)];
  return <Field {...props} schema={schema} label={schema.title ?? props.label} />;
}

function ObjectField({ label, schema, required, value, onChange, root, depth }: FieldProps): VNode {
  const change = (name: string, member: unknown): void => {
    const members = Object.entries({ ...(isJsonObject(value) && value), [name]: member });
    const filled = members.filter(([, each]) => each !== undefined);
    onChange(filled.length > 0 ? Object.fromEntries(filled) : undefined);
  };
  // An optional object may be left wholly empty.
  const requiredNames = required || value !== undefined ? schema.required : undefined;
  return (
    <fieldset class={depth === 0 ? 'fields bare' : 'fields'}>
      <legend>{label}</legend>
      {schema.description && <small class="wide">{schema.description}</small>}
      {Object.entries(schema.properties!).map(([name, member]) => (
        <SchemaField
          key={name}
          label={name}
          schema={member}
          required={requiredNames?.includes(name) ?? false}
          value={memberOf(value, name)}
          onChange={(next) => change(name, next)}
          root={root}
          depth={depth + 1}
        />
      ))}
    </fieldset>
  );
}

function ListField({ label, schema, required, value, onChange, root, depth }: FieldProps): VNode {
  const items: unknown[] = Array.isArray(value) ? value : required && schema.minItems ? [undefined] : [];
  // Inputs keep what was typed in them, so an item must keep its key when one before it goes.
  const keys = useRef<symbol[]>([]).current;
  const addButton = useRef<HTMLButtonElement>(null);
  const remove = (index: number): void => {
    keys.splice(index, 1);
    onChange(items.length > 1 || required ? items.toSpliced(index, 1) : undefined);
    addButton.current?.focus();
  };
  return (
    <fieldset class="list">
      <legend>{label}</legend>
      {schema.description && <small>{schema.description}</small>}
      {items.map((item, index) => (
        <div key={(keys[index] ??= Symbol())} class="item">
          <SchemaField
            label={`${label} ${index + 1}`}
            schema={schema.items!}
            required
            value={item}
            onChange={(next) => onChange(items.with(index, next))}
            root={root}
            depth={depth + 1}
          />
          <button type="button" class="small" aria-label={`Remove ${label} ${index + 1}`} onClick={() => remove(index)}>
            ✕
          </button>
        </div>
      ))}
      <button ref={addButton} type="button" class="small" onClick={() => onChange([...items, undefined])}>
        Add to {label}
      </button>
    </fieldset>
  );
}

/** Gives a required object or list that was left empty its empty form, since the user has no way to type that. */
export function completed(value: unknown, given: JsonSchema, root = given, depth = 0): unknown {
  const schema = resolved(given, root);
  const kind = kindOf(schema, depth);
  if (kind === 'list' && (value === undefined || Array.isArray(value))) {
    return (value ?? []).map((item: unknown) => completed(item, schema.items!, root, depth + 1));
  }
  if (kind !== 'object' || !(value === undefined || isJsonObject(value))) return value;
  const members = Object.entries(schema.properties!)
    .filter(([name]) => schema.required?.includes(name) || memberOf(value, name) !== undefined)
    .map(([name, member]): [string, unknown] => [name, completed(memberOf(value, name), member, root, depth + 1)]);
  return { ...value, ...Object.fromEntries(members) };
}
