import { Injectable, type Type } from '@nestjs/common';
import { ApplicationConfig, DiscoveryService, MetadataScanner, ModulesContainer } from '@nestjs/core';
import { Guards } from '../auth/guards.js';
import type { InstanceWrapper } from '../nest/internals.js';
import { AGENT_SKILL } from './agent-skill.decorator.js';
import { EnhancedMethod } from './enhancers/enhanced-method.js';
import { schemaSerializersFor, serializerOptionsOf } from './serializer-options.js';
import { SkillDefinition } from './skill-definition.js';
import type { SkillHandler } from './skill.js';
import type { SkillOptions } from './skill-options.interface.js';
import { TaskContext } from './task-context.js';
import { assertDecoratorsAreSeen } from './values/class-transformer/decorators.js';
import type { SerializerOptions } from './values/sent-value.js';

export interface DeclaredSkill {
  origin: string;
  /** Not yet checked. */
  options: unknown;
  handler: SkillHandler | EnhancedMethod;
  serializerOptions: SerializerOptions;
  /** The module that provides it. */
  module?: object;
}

/** Finds the skills that the application's providers declare. */
@Injectable()
export class SkillExplorer {
  constructor(
    private readonly discovery: DiscoveryService,
    private readonly scanner: MetadataScanner,
    private readonly config: ApplicationConfig,
    private readonly modules: ModulesContainer,
    private readonly guards: Guards,
  ) {}

  explore(): DeclaredSkill[] {
    const wrappers = [...this.discovery.getProviders(), ...this.discovery.getControllers()];
    assertDecoratorsAreSeen();
    const serializerOptions = serializerOptionsOf([], this.config.getGlobalInterceptors());
    const byInstance = new Map<unknown, InstanceWrapper>();
    for (const wrapper of wrappers) {
      // An alias or a factory may hand out another provider's instance, whose enhancers belong to that one's module.
      if (!byInstance.has(wrapper.instance) || !wrapper.isNotMetatype) byInstance.set(wrapper.instance, wrapper);
    }
    return [...byInstance].flatMap(([instance, wrapper]) => {
      if (typeof instance !== 'object' || instance === null) return [];
      const definitions = [instance].flat().filter((value) => value instanceof SkillDefinition);
      const origin = `the provider ${String(wrapper.name)}`;
      return [
        ...definitions.map(({ options, handler }) => ({ origin, options, handler, serializerOptions })),
        ...this.methodsOf(wrapper as InstanceWrapper<object>),
      ].map((skill) => ({ ...skill, module: wrapper.host }));
    });
  }

  /** The modules of these classes, and all that they import. */
  modulesUnder(classes: Type[]): ReadonlySet<object | undefined> {
    const found = new Set([...this.modules.values()].filter(({ metatype }) => classes.includes(metatype)));
    // Nest counts every global module among each module's imports.
    for (const { imports } of found) for (const imported of imports) if (!imported.isGlobal) found.add(imported);
    return found;
  }

  private methodsOf(wrapper: InstanceWrapper<object>): DeclaredSkill[] {
    const { instance } = wrapper;
    const prototype = Object.getPrototypeOf(instance) as Record<string, SkillHandler> | null;
    return this.scanner.getAllMethodNames(prototype).flatMap((name) => {
      const method = prototype![name];
      const options: unknown = Reflect.getMetadata(AGENT_SKILL, method);
      if (options === undefined) return [];
      const origin = `${instance.constructor.name}.${name}`;
      const [targets, globals] = [[method, instance.constructor], this.config.getGlobalInterceptors()];
      const enhanced = new EnhancedMethod(wrapper, name, this.guards, schemaSerializersFor(targets, globals));
      if (!(options as SkillOptions | null)?.input && !enhanced.hasPipes) assertTakesText(origin, enhanced.inputType);
      const handler = enhanced.isNeeded ? enhanced : method.bind(instance);
      return { origin, options, handler, serializerOptions: serializerOptionsOf(targets, globals) };
    });
  }
}

/** The compiler records Object for an interface or a union, which may or may not hold a string. */
function assertTakesText(origin: string, parameter: { name: string } | undefined): void {
  if (!parameter || parameter === String || parameter === Object) return;
  const remedy = parameter === TaskContext ? 'The context comes second' : `Declare \`input: ${parameter.name}\``;
  throw new Error(`${origin} would be given the message's text in place of a ${parameter.name}. ${remedy}`);
}
