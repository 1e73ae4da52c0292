import type { Mistake } from '@a2a/server';
import {
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type Document,
  type Scalar,
} from 'yaml';
import { UsageError } from '../exit-code.js';
import { Variables } from './variables.js';

interface Problem {
  offset: number;
  text: string;
}

const LEFT_OUT = Symbol('left out');

/** A YAML or JSON document that knows on which line each of its keys is. */
export class ConfigFile {
  private readonly lines = new LineCounter();
  private readonly document: Document.Parsed;
  private readonly substituted = new Set<Scalar>();

  /** Throws a `UsageError` for broken syntax, or a variable that is not set. */
  constructor(
    private readonly name: string,
    source: string,
    environment: NodeJS.ProcessEnv,
  ) {
    const variables = new Variables(environment);
    // Pretty errors would quote the line, which may hold a secret.
    const options = { lineCounter: this.lines, prettyErrors: false, merge: true };
    this.document = parseDocument(variables.setAside(source.replace(/\r\n?/g, '\n')), options);
    const { errors, warnings } = this.document;
    const [syntax] = [...errors, ...warnings];
    if (syntax) this.throwAll([{ offset: syntax.pos[0], text: syntax.message }]);
    this.substitute(variables);
  }

  get value(): unknown {
    try {
      return this.document.toJS({ reviver: (_key, value) => (value === LEFT_OUT ? undefined : value) }) ?? {};
    } catch (error) {
      throw new UsageError(`${this.name}: ${(error as Error).message}`);
    }
  }

  /**
   * Where a value does not fit as YAML types it, takes it as it was evidently meant: `1.0` as text, `${PORT}` as a
   * number, and a key with nothing after it as absent. Returns the mistakes that remain.
   */
  settle(mistakesIn: (value: unknown) => Mistake[]): Mistake[] {
    const reread = new Map<Scalar, Mistake | undefined>();
    for (;;) {
      const mistakes = mistakesIn(this.value);
      const known = reread.size;
      const remaining = mistakes.map((mistake) => {
        const { node } = this.find(mistake.path);
        if (!isScalar(node) || mistake.message.includes('not a known option')) return mistake;
        if (!reread.has(node)) {
          // For a number as it was written, "too big" says more than "must be a number".
          reread.set(node, typeof node.value === 'number' ? mistake : undefined);
          node.value = this.otherReadingOf(node);
        }
        return reread.get(node) ?? mistake;
      });
      if (reread.size === known) return remaining;
    }
  }

  firstKeyOf(key: string): string | undefined {
    const { node } = this.find([key]);
    return isMap(node) ? node.items[0]?.key?.toString() : undefined;
  }

  /** Throws a `UsageError` that gives the line and key of each mistake, if there are any. */
  refuse(mistakes: Mistake[]): void {
    const problems = mistakes.map(({ path, message }) => ({
      offset: this.find(path).offset,
      text: `${path.join('.')}: ${message}`,
    }));
    if (problems.length > 0) this.throwAll(problems);
  }

  private substitute(variables: Variables): void {
    const problems: Problem[] = [];
    visit(this.document, {
      Scalar: (_key, node, ancestors) => {
        if (typeof node.value !== 'string') return;
        const { text, unset } = variables.fill(node.value);
        if (text !== node.value) this.substituted.add(node);
        node.value = text;
        const path = ancestors
          .filter(isPair)
          .map(({ key }) => String(key))
          .join('.');
        for (const name of unset)
          problems.push({ offset: node.range![0], text: `${path}: the variable ${name} is not set` });
      },
    });
    if (problems.length > 0) this.throwAll(problems);
  }

  private otherReadingOf(node: Scalar): unknown {
    const { value, source } = node;
    if (value === null) return LEFT_OUT;
    if (typeof value !== 'string') return source;
    if (value === '' && this.substituted.has(node)) return LEFT_OUT;
    return /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(value.trim()) ? JSON.parse(value) : value;
  }

  /** The node at a path if there is one, and the position of the last key on the way that exists. */
  private find(path: PropertyKey[]): { node?: unknown; offset: number } {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const step of path) {
      const [key, value] = this.memberOf(node, String(step)) ?? [];
      if (!isNode(key)) return { offset };
      [node, offset] = [this.resolved(value), key.range![0]];
    }
    return { node, offset };
  }

  private memberOf(node: unknown, step: string): [key: unknown, value: unknown] | undefined {
    if (isSeq(node)) return [node.items[Number(step)], node.items[Number(step)]];
    if (!isMap(node)) return undefined;
    const own = node.items.find(({ key }) => String(key) === step);
    if (own) return [own.key, own.value];
    const merged = node.items.find(({ key }) => (key as Scalar).source === '<<')?.value;
    const sources = isSeq(merged) ? merged.items : [merged];
    return sources.map((source) => this.memberOf(this.resolved(source), step)).find(Boolean);
  }

  private resolved(node: unknown): unknown {
    return isAlias(node) ? node.resolve(this.document) : node;
  }

  private throwAll(problems: Problem[]): never {
    const lines = problems
      .toSorted((a, b) => a.offset - b.offset)
      .map(({ offset, text }) => `\n  ${this.name}:${this.lines.linePos(offset).line}: ${text}`);
    throw new UsageError(`The config has mistakes:${[...new Set(lines)].join('')}`);
  }
}
