import { llmRouterOptions, llmSkillOptions } from '@a2a/ai';
import { moduleOptions } from '@a2a/server';
import { beforeAll, describe, expect, it } from 'vitest';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, resolve } from 'node:path';
import type * as TypeScript from 'typescript';
import { grpcOptions } from '../../libs/grpc/src/grpc.options.js';
import { listenerOptions } from '../../libs/listener/src/listener.options.js';

const ts = createRequire(import.meta.url)('typescript') as typeof TypeScript;

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const entries = Object.values<any>(exports).flatMap(({ types }) => (types ? resolve(types.import) : []));
const samples = readdirSync('test/types')
  .filter((name) => name.endsWith('.types.ts'))
  .map((name) => resolve('test/types', name));

/** The same sample, with its mistakes left for the compiler to report. */
const UNEXPECTED = resolve('test/types/unexpected.ts');
const SHIPPED = resolve('dist/libs');

let options: TypeScript.CompilerOptions;
let program: TypeScript.Program;
let checker: TypeScript.TypeChecker;

beforeAll(() => {
  options = {
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2023,
    types: ['node'],
    strict: true,
    experimentalDecorators: true,
    noEmit: true,
    // `nest-a2a` is found through package.json, as a user's compiler finds it.
    paths: { '@a2a/server': [`${SHIPPED}/server/src/options/agreement.d.ts`] },
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (path) =>
    path === UNEXPECTED
      ? readFileSync('test/types/skill-input.types.ts', 'utf8').replaceAll('@ts-expect-error', '')
      : ts.sys.readFile(path);
  program = ts.createProgram([...entries, ...samples, UNEXPECTED], options, host);
  checker = program.getTypeChecker();
});

const errorsIn = (path: string, from = program) =>
  from.getSemanticDiagnostics(from.getSourceFile(path)).map(({ file, start, messageText }) => {
    const { line } = file!.getLineAndCharacterOfPosition(start!);
    return `${path}:${line + 1}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`;
  });

/** The declaration files that the public entries lead to. */
function publicFiles(): string[] {
  const found = new Set(entries);
  for (const path of found) {
    for (const imported of importsOf(path)) {
      if (imported.startsWith('.')) found.add(resolve(path, '..', imported.replace(/\.js$/, '.d.ts')));
    }
  }
  return [...found];
}

const importsOf = (path: string) =>
  ts.preProcessFile(readFileSync(path, 'utf8')).importedFiles.map(({ fileName }) => fileName);

const exported = () =>
  entries.flatMap((entry) => checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)!)!));

const typeOf = (symbol: TypeScript.Symbol) => checker.getDeclaredTypeOfSymbol(checker.getAliasedSymbol(symbol));

const isOptional = (option: TypeScript.Symbol) =>
  Boolean((option.declarations![0] as TypeScript.PropertySignature).questionToken);

const defaultOf = (option: TypeScript.Symbol) =>
  option.getJsDocTags(checker).find(({ name }) => name === 'default')?.text?.[0].text;

/** Every option in a type, at any depth. The protocol's objects, and services that an option takes, are no options. */
function optionsIn(type: TypeScript.Type, path: string): [path: string, option: TypeScript.Symbol][] {
  if (type.isUnion()) return type.types.flatMap((form) => optionsIn(form, path));
  if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return [];
  if (type.isClassOrInterface() && !/(Options|Filter)$/.test(type.symbol.name)) return [];
  const member = type.getStringIndexType() ?? type.getNumberIndexType();
  if (member) return path.endsWith('.*.*') ? [] : optionsIn(member, `${path}.*`);
  return type
    .getProperties()
    .filter((option) => option.declarations?.[0].getSourceFile().fileName.startsWith(SHIPPED))
    .flatMap((option) => {
      const own = `${path}.${option.name}`;
      return [[own, option], ...optionsIn(checker.getTypeOfSymbol(option), own)];
    });
}

describe('the shipped declarations', () => {
  it.each(samples.map((path) => basename(path)))('take and refuse what %s says', (name) => {
    expect(errorsIn(resolve('test/types', name))).toEqual([]);
  });

  it('refuse nothing more in a project that is not strict', () => {
    const loose = ts.createProgram(samples, { ...options, strict: false });
    const errors = samples.flatMap((path) => errorsIn(path, loose));
    expect(errors.filter((error) => !error.includes("Unused '@ts-expect-error'"))).toEqual([]);
  });

  it("name a skill's parameter, and what it would be given", () => {
    const [error] = errorsIn(UNEXPECTED);
    expect(error).toContain("Types of parameters '_input' and 'input' are incompatible");
    expect(error).toMatch(/Type 'string' is not assignable to type 'QuarterDto'\.$/);
  });

  it('compile, and show nothing of Zod', () => {
    const files = publicFiles();
    expect(files).toContain(`${SHIPPED}/server/src/skills/task-context.d.ts`);
    expect(files.flatMap((path) => errorsIn(path))).toEqual([]);
    expect(files.filter((path) => importsOf(path).some((imported) => imported.startsWith('zod')))).toEqual([]);
  });

  it('give every option a sentence, and its default unless it is required', () => {
    const options = exported()
      .filter(({ name }) => /(Options|Filter)$/.test(name))
      .flatMap((symbol) => optionsIn(typeOf(symbol), symbol.name));
    expect(options.map(([path]) => path)).toEqual(
      expect.arrayContaining([
        'A2aModuleOptions.auth.jwt.issuer',
        'SkillOptions.rateLimit.perMs',
        'LlmSkillOptions.mcp.*.command',
        'A2aClientModuleOptions.agents.*.auth.apiKey',
      ]),
    );
    const unexplained = options.filter(([, option]) => {
      const sentence = ts.displayPartsToString(option.getDocumentationComment(checker));
      return !sentence.endsWith('.') || (isOptional(option) && !defaultOf(option));
    });
    expect(unexplained.map(([path]) => path)).toEqual([]);
  });

  it('state the defaults that the schemas fill in', () => {
    const model = { provider: 'ollama', name: 'model' };
    const server = moduleOptions.parse({
      agent: { name: 'Agent', description: 'An agent' },
      auth: { apiKeys: { caller: 'key' } },
    });
    const skill = llmSkillOptions.parse({
      id: 'skill',
      description: 'A skill',
      model,
      mcp: { files: { command: 'files' } },
    });
    const filled: Record<string, unknown> = {
      A2aModuleOptions: server,
      AgentOptions: server.agent,
      ApiKeyAuthOptions: server.auth,
      BindingOptions: server.bindings,
      DatabaseConnectionOptions: server.database,
      LimitOptions: server.limits,
      PushOptions: { ...server.push, isEnabled: undefined },
      RetentionOptions: server.retention,
      LlmSkillOptions: skill,
      MemoryOptions: skill.memory,
      McpServerOptions: { ...skill.mcp.files, command: undefined },
      LlmRouterOptions: llmRouterOptions.parse({ model }),
      A2aGrpcOptions: grpcOptions.parse({ port: 0 }),
      A2aListenerOptions: listenerOptions.parse({ url: 'http://a', agents: { a: { url: 'http://a', token: false } } }),
    };
    const [stated, actual]: Record<string, string | undefined>[] = [{}, {}];
    for (const [name, settings] of Object.entries(filled)) {
      const type = typeOf(exported().find((symbol) => symbol.name === name)!);
      for (const [key, value] of Object.entries(
        settings as Record<string, string | number | boolean | object | undefined>,
      )) {
        const option = type.getProperty(key);
        if (value === undefined || typeof value === 'object' || !isOptional(option!)) continue;
        stated[`${name}.${key}`] = defaultOf(option!)?.replace(/[_']| \(.*/g, '');
        actual[`${name}.${key}`] = `${value}`;
      }
    }
    expect(actual['LimitOptions.parts']).toBeDefined();
    expect(stated).toEqual(actual);
  });
});
