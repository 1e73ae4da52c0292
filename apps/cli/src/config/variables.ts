/** `${NAME}`, `${NAME:-fallback}`, or either with a second `$` before it to stand for itself. */
const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}\n]*))?\}/g;

/** Characters for private use, which no YAML syntax gives a meaning. */
const MARK = /\u{f0000}(\d+)\u{f0001}/gu;

export interface Filled {
  text: string;
  /** Variables that have neither a value nor a fallback. */
  unset: string[];
}

/**
 * References to environment variables. They are set aside while the file is parsed and filled in afterwards, so their
 * braces do not end a `{ ... }`, and a value is never read as YAML.
 */
export class Variables {
  private readonly references: RegExpExecArray[] = [];

  constructor(private readonly environment: NodeJS.ProcessEnv) {}

  setAside(source: string): string {
    this.references.push(...source.matchAll(REFERENCE));
    let index = 0;
    return source.replace(REFERENCE, () => `\u{f0000}${index++}\u{f0001}`);
  }

  fill(marked: string): Filled {
    const unset: string[] = [];
    const text = marked.replace(MARK, (_mark, index: string) => {
      const [written, escape, name, fallback] = this.references[Number(index)];
      if (escape) return written.slice(1);
      const value = this.environment[name] || (fallback ?? this.environment[name]);
      if (value === undefined) unset.push(name);
      return value ?? '';
    });
    return { text, unset };
  }
}
