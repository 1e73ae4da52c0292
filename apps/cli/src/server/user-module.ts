import { Injectable, type ModuleMetadata, type Provider, type Type } from '@nestjs/common';
import { MetadataScanner } from '@nestjs/core';
import { SkillDefinition } from 'nest-a2a';
import { fileURLToPath } from 'node:url';
import { UsageError } from '../exit-code.js';

@Injectable()
class AnyProvider {}

const INJECTABLE_KEYS = Reflect.getOwnMetadataKeys(AnyProvider) as unknown[];
const MODULE_KEYS: (keyof ModuleMetadata)[] = ['imports', 'controllers', 'providers', 'exports'];

type Contents = Required<Pick<ModuleMetadata, 'imports' | 'providers'>>;

/** What a user's file or package exports: its Nest modules, or if it has none, its providers and skill definitions. */
export async function loadUserModule(url: string): Promise<Contents> {
  const path = fileURLToPath(url);
  const namespace = (await import(url).catch((error: Error) => {
    throw new UsageError(`Cannot load ${path}: ${error.message}`);
  })) as { default?: unknown };
  // A CommonJS module's exports are the members of its default export.
  const members = namespace.default?.constructor === Object ? Object.values(namespace.default) : [];
  const exported = [...new Set([...Object.values(namespace), ...(members as unknown[])].flat())];

  const imports = exported.filter(isModule) as Contents['imports'];
  const providers = imports.length > 0 ? [] : exported.flatMap(providersOf);
  if (imports.length + providers.length > 0) return { imports, providers };
  throw new UsageError(`${path} exports no Nest module, provider or SkillDefinition of this installation of nest-a2a`);
}

function isModule(value: unknown): boolean {
  const type = (value as { module?: unknown } | undefined)?.module ?? value;
  const isDeclared = (key: string): boolean => Reflect.hasMetadata(key, type as Type);
  return typeof type === 'function' && (type !== value || MODULE_KEYS.some(isDeclared));
}

function providersOf(value: unknown): Provider[] {
  if (value instanceof SkillDefinition) return [{ provide: Symbol(value.options.id), useValue: value }];
  const isProvider = typeof value === 'function' ? isInjectable(value as Type) : 'provide' in Object(value);
  return isProvider ? [value as Provider] : [];
}

function isInjectable(type: Type): boolean {
  const prototype = (type.prototype ?? null) as Record<string, object> | null;
  const methods = new MetadataScanner().getAllMethodNames(prototype).map((name) => prototype![name]);
  return INJECTABLE_KEYS.every((key) => Reflect.hasMetadata(key, type)) || methods.some(isDecorated);
}

/** As by `@AgentSkill` or `@AgentTool`, in a class that needs nothing injected. */
function isDecorated(method: object): boolean {
  return Reflect.getMetadataKeys(method).some((key) => String(key).startsWith('a2a:'));
}
