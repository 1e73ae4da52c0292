import { SkillError } from 'nest-a2a';
import { untilQuotation, withoutSecrets } from '../redaction.js';

/** The fields of the AI SDK's errors, and of the network errors under them. */
interface Thrown {
  name?: string;
  message?: string;
  statusCode?: number;
  responseBody?: string;
  code?: unknown;
  functionality?: string;
  lastError?: Thrown;
  cause?: Thrown;
}

/** What the log must not repeat. */
interface Withheld {
  secrets: string[];
  conversation: string[];
}

/** Refusals that callers or operators can act on, by what providers say. */
const KNOWN_REFUSALS: [RegExp, string][] = [
  [/insufficient_quota/, 'has used up its quota at the provider'],
  [/not support tools|tools param requires|tool choice requires/i, 'does not support tools'],
  [/context[ _](length|size|window)|prompt is too long/i, 'cannot take this much input'],
  [/requires more system memory/, "does not fit in its server's memory. Lower contextTokens, or use a smaller model"],
  [/not support (image|vision|multimodal)|image(_url| input) is (only|not) supported/i, 'cannot take images'],
];

/**
 * A model call that failed. Providers quote keys and prompts in their errors, so the message has none of their words,
 * and `logLine` is for the log only.
 */
export class ModelFailure extends SkillError {
  private readonly detail: string;
  /** The same call may succeed later. */
  readonly transient: boolean;

  constructor(modelId: string, thrown: unknown, { secrets, conversation }: Withheld) {
    const error = (thrown as Thrown | undefined)?.lastError ?? (Object(thrown) as Thrown);
    const [problem, transient] = diagnose(error);
    super(`The model ${modelId} ${problem}`);
    this.transient = transient;
    this.detail = untilQuotation(withoutSecrets(wordsOf(error), secrets).slice(0, 1000), conversation);
  }

  get logLine(): string {
    return `${this.message}: ${JSON.stringify(this.detail)}`;
  }
}

function wordsOf(error: Thrown): string {
  if (isKeyRefusal(error)) return 'the answer is left out, since it may quote the key';
  // These two hold the chunk, and so what the model wrote.
  const isUnreadable = error.name === 'AI_JSONParseError' || error.name === 'AI_TypeValidationError';
  return isUnreadable ? `a chunk of the stream could not be read (${error.name})` : (error.message ?? '');
}

function diagnose(error: Thrown): [problem: string, transient: boolean] {
  const { statusCode: status = 200, message, responseBody, functionality } = error;
  if (functionality) return [`cannot take this message (unsupported: ${functionality.slice(0, 100)})`, false];
  if (error.name === 'AI_ToolChoiceViolationError') return ['went on calling tools when it had to answer', false];
  if (isKeyRefusal(error)) return [`cannot be used: its provider refused the API key (HTTP ${status})`, false];
  const known = KNOWN_REFUSALS.find(([pattern]) => pattern.test(`${message} ${responseBody}`));
  if (known) return [known[1], false];
  if (status === 404) return ["was not found (HTTP 404). Check the model's name and the base URL", false];
  if (status === 429) return ['is rate-limited by its provider (HTTP 429). Try again later', true];
  if (status >= 500 || status === 408)
    return [`is unavailable: its provider answered HTTP ${status}. Try again later`, true];
  if (status >= 400) return [`refused the request (HTTP ${status}). The agent's log has the reason`, false];
  const code = error.statusCode === undefined ? networkCodeOf(error.cause) : undefined;
  return [code ? `cannot be reached (${code})` : "gave no complete answer. The agent's log has the reason", true];
}

function isKeyRefusal({ statusCode }: Thrown): boolean {
  return statusCode === 401 || statusCode === 403;
}

function networkCodeOf(error: Thrown | undefined): string | undefined {
  return typeof error?.code === 'string' ? error.code : error && networkCodeOf(error.cause);
}
