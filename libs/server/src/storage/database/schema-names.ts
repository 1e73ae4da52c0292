import { DEFAULT_SCHEMA } from '../../options/database.options.js';

/** A comment, a string, a quoted name, or one of the two schemas before a dot. */
const TOKEN = /--.*|'[^']*'|"[^"]*"|(?<![\w$.])(?:a2a|bullmq)\./g;

/** The strings that name something which the whole database shares. */
const CHANNEL = /^'a2a_\w+'$/;
const LOCK = /^'nest-a2a [\w ]+'$/;

/** Statements that are put together for each call must not fill the memory. */
const REMEMBERED_STATEMENTS = 1000;

/** The code is written for the default schema. This gives each name that it uses in the chosen one. */
export class SchemaNames {
  /** The schema of BullMQ's tables. */
  readonly queues: string;
  private readonly statements = new Map<string, string>();

  /** The options have checked that the name needs no escaping. */
  constructor(readonly tasks: string) {
    this.queues = tasks === DEFAULT_SCHEMA ? 'bullmq' : `${tasks}_bullmq`;
  }

  /** For a channel (`a2a_…`) or a queue (`a2a.…`). BullMQ's locks and notifications go by a queue's name alone. */
  of(name: string): string {
    return name.replace(/^a2a(?=[._])/, this.tasks);
  }

  /** Moves a statement's tables, channels (`'a2a_…'`) and locks (`'nest-a2a …'`). Other strings stay as they are. */
  statement(text: string): string {
    if (this.tasks === DEFAULT_SCHEMA) return text;
    let moved = this.statements.get(text);
    if (moved === undefined) {
      if (this.statements.size >= REMEMBERED_STATEMENTS) this.statements.clear();
      moved = text.replace(TOKEN, (token) => this.token(token));
      this.statements.set(text, moved);
    }
    return moved;
  }

  private token(token: string): string {
    if (token === 'a2a.') return `"${this.tasks}".`;
    if (token === 'bullmq.') return `"${this.queues}".`;
    if (CHANNEL.test(token)) return `'${this.of(token.slice(1))}`;
    return LOCK.test(token) ? `${token.slice(0, -1)} in ${this.tasks}'` : token;
  }
}
