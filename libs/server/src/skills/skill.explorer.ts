import { Injectable } from '@nestjs/common';
import { DiscoveryService, MetadataScanner } from '@nestjs/core';
import { AGENT_SKILL } from './agent-skill.decorator.js';
import { SkillDefinition } from './skill-definition.js';
import type { SkillHandler } from './skill.js';

export interface DeclaredSkill {
  origin: string;
  /** Not yet checked. */
  options: unknown;
  handler: SkillHandler;
}

/** Finds the skills that the application's providers declare. */
@Injectable()
export class SkillExplorer {
  constructor(
    private readonly discovery: DiscoveryService,
    private readonly scanner: MetadataScanner,
  ) {}

  explore(): DeclaredSkill[] {
    const wrappers = [...this.discovery.getProviders(), ...this.discovery.getControllers()];
    const byInstance = new Map(wrappers.map((wrapper) => [wrapper.instance as unknown, wrapper]));
    return [...byInstance].flatMap(([instance, wrapper]) => {
      if (typeof instance !== 'object' || instance === null) return [];
      const definitions = [instance].flat().filter((value) => value instanceof SkillDefinition);
      const origin = `the provider ${String(wrapper.name)}`;
      return [
        ...definitions.map(({ options, handler }) => ({ origin, options, handler })),
        ...this.methodsOf(instance),
      ];
    });
  }

  private methodsOf(instance: object): DeclaredSkill[] {
    const prototype = Object.getPrototypeOf(instance) as Record<string, SkillHandler> | null;
    return this.scanner.getAllMethodNames(prototype).flatMap((name) => {
      const method = prototype![name];
      const options: unknown = Reflect.getMetadata(AGENT_SKILL, method);
      if (options === undefined) return [];
      return { origin: `${instance.constructor.name}.${name}`, options, handler: method.bind(instance) };
    });
  }
}
