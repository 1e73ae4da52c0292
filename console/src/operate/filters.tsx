import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { linkWith, route } from '../shell/route.js';

function filterBy(name: string, value: string): void {
  location.hash = linkWith({ [name]: value.trim(), pageToken: undefined });
}

/** Applies on Enter, on leaving and on clearing, since half an id matches nothing. */
export function TextFilter({ name, label, list }: { name: string; label: string; list?: string }): VNode {
  const applied = route.value.query[name] ?? '';
  const [typed, setTyped] = useState({ over: applied, text: applied });
  if (typed.over !== applied) setTyped({ over: applied, text: applied });
  const type = (text: string): void => {
    setTyped({ over: applied, text });
    if (!text) filterBy(name, '');
  };
  return (
    <input
      type="search"
      name={name}
      aria-label={label}
      placeholder={label}
      list={list}
      spellcheck={false}
      value={typed.text}
      onInput={({ currentTarget }) => type(currentTarget.value)}
      onChange={({ currentTarget }) => filterBy(name, currentTarget.value)}
    />
  );
}

export function ChoiceFilter({ name, label, choices }: { name: string; label: string; choices: string[][] }): VNode {
  return (
    <select
      aria-label={label}
      value={route.value.query[name] ?? ''}
      onChange={({ currentTarget }) => filterBy(name, currentTarget.value)}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {choices.map(([value, title]) => (
        <option key={value} value={value}>
          {title}
        </option>
      ))}
    </select>
  );
}
