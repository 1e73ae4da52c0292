import { skillOptions } from '@a2a/server';
import { Logger, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import type { ModuleRef } from '@nestjs/core';
import { SkillDefinition, type SkillOptions, type TaskContext } from 'nest-a2a';
import { describedSchema } from '../described-schema.js';
import { logLabelOf } from '../log-label.js';
import { ModelFailure } from '../models/model.failure.js';
import { Model } from '../models/model.js';
import { askUserSource } from '../tools/ask-user.tool.js';
import { McpServer } from '../tools/mcp/mcp.server.js';
import { providerTools } from '../tools/provider-tools.js';
import type { ToolSource } from '../tools/tool.js';
import type { LlmSkillSettings } from './llm-skill.options.js';
import { LlmTurn, type Equipment } from './llm.turn.js';

const logger = new Logger('A2aModel');

/** A skill with a model, and the connections that its tools need for as long as the application runs. */
export class LlmSkill extends SkillDefinition<unknown> implements OnModuleInit, OnApplicationShutdown {
  private equipment?: Promise<Equipment>;

  constructor(
    private readonly settings: LlmSkillSettings,
    private readonly moduleRef: ModuleRef,
  ) {
    super(skillOptionsIn(settings), (_input, task) => this.run(task));
  }

  async onModuleInit(): Promise<void> {
    await this.equipped();
  }

  /** After running tasks have had their time to finish. */
  async onApplicationShutdown(): Promise<void> {
    const equipment = await this.equipment?.catch(() => undefined);
    await Promise.all(equipment?.sources.map(async (source) => source.close?.()) ?? []);
  }

  private async run(task: TaskContext): Promise<unknown> {
    try {
      return await new LlmTurn(this.settings, await this.equipped(), task).run();
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      logger.warn(`${error.logLine} ${logLabelOf(task)}`);
      // A SkillError would end the task at once, and any other error uses the attempts that are left.
      const isRetried = error.transient && task.attempt < (this.settings.attempts ?? 1);
      throw isRetried ? new Error(error.message) : error;
    }
  }

  private equipped(): Promise<Equipment> {
    return (this.equipment ??= this.equip());
  }

  private async equip(): Promise<Equipment> {
    const { id, tools, mcp, remoteAgents, askUser, output } = this.settings;
    const model = await Model.load(this.settings);
    const format = output && (await describedSchema(output, `The output of the skill "${id}"`));
    const sources: ToolSource[] = await Promise.all(tools.map((provider) => providerTools(provider, this.moduleRef)));
    if (remoteAgents.length > 0) {
      // Only on demand, since it loads the client and its SDK.
      const { remoteAgentTools } = await import('../tools/remote-agent.tool.js');
      sources.push(remoteAgentTools(remoteAgents, this.moduleRef));
    }
    for (const [name, server] of Object.entries(mcp)) sources.push(await McpServer.start(name, server));
    if (askUser ?? sources.length > 0) sources.unshift(askUserSource);
    return { model, sources, format };
  }
}

function skillOptionsIn(settings: LlmSkillSettings): SkillOptions {
  const own = Object.entries(settings).filter(([name]) => name in skillOptions.shape);
  return { outputModes: settings.output && ['application/json'], ...Object.fromEntries(own) } as SkillOptions;
}
