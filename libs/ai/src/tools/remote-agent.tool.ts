import { Logger } from '@nestjs/common';
import type { ModuleRef } from '@nestjs/core';
import { SkillError, type TaskContext } from 'nest-a2a';
import { A2aClientError, RemoteAgents, RemoteTaskError, type A2aClient, type RemoteReply } from 'nest-a2a/client';
import { logLabelOf } from '../log-label.js';
import { artifactsTextOf, clipped, plainTextOf } from '../prompt/content.js';
import type { Tool, ToolSource } from './tool.js';

/** A delegation that is waiting for an answer, and how many it has had. */
interface OpenQuestion {
  delegation: string;
  answers: number;
}

interface RemoteState {
  /** By agent. */
  remoteQuestions: Record<string, OpenQuestion | undefined>;
}

/** The model reads the remote agent's result, and answers the caller in its own words. */
const DELEGATE = { artifacts: false };
const CARD_PATIENCE_MS = 3000;
const DESCRIPTION_CHARACTERS = 950;
const logger = new Logger('A2aTool');

export function remoteAgentTools(names: string[], moduleRef: ModuleRef): ToolSource {
  const agents = names.map((name) => remoteAgentsOf(moduleRef).get(name));
  return {
    name: 'agent',
    tools: (task) => Promise.all(agents.map((agent) => new RemoteAgentTool(agent, task).tool())),
  };
}

function remoteAgentsOf(moduleRef: ModuleRef): RemoteAgents {
  try {
    return moduleRef.get(RemoteAgents, { strict: false });
  } catch (cause) {
    throw new Error('remoteAgents names agents of A2aClientModule, which the application does not import', { cause });
  }
}

/** One remote agent in one turn. While it has a question open, the model's next message to it is the answer. */
class RemoteAgentTool {
  private readonly questions: RemoteState['remoteQuestions'];
  private readonly replies = new Map<string, RemoteReply>();
  private delegations = 0;

  constructor(
    private readonly agent: A2aClient,
    private readonly task: TaskContext,
  ) {
    this.questions = (task.state as Partial<RemoteState>).remoteQuestions ??= {};
  }

  async tool(): Promise<Tool> {
    const { name } = this.agent;
    const card = await this.agent.card({ signal: AbortSignal.timeout(CARD_PATIENCE_MS) }).catch(() => undefined);
    const skills = card?.skills.map(({ id, description }) => `- ${id}: ${description}`) ?? [];
    const properties = {
      message: { type: 'string', description: 'All that the agent needs to know. It does not see this conversation' },
      ...(skills.length > 1 && { skill: { type: 'string', enum: card!.skills.map(({ id }) => id) } }),
      startOver: { type: 'boolean', description: 'True to leave its question unanswered and begin another request' },
    };
    return {
      name,
      description: clipped(
        [`Hands work to the agent ${name}.`, card?.description, ...skills].filter(Boolean).join('\n'),
        DESCRIPTION_CHARACTERS,
      ),
      jsonSchema: { type: 'object', properties, required: ['message'] },
      hasOwnSteps: true,
      run: (input) => this.run(input),
    };
  }

  private async run({ message, skill, startOver }: Record<string, unknown>): Promise<string> {
    if (typeof message !== 'string' || !message) throw new SkillError('message is required');
    const { agent, task, questions } = this;
    const open = startOver === true ? undefined : questions[agent.name];
    const delegation = open?.delegation ?? `${agent.name} ${task.turn}.${++this.delegations}`;
    questions[agent.name] = undefined;
    try {
      const skillId = typeof skill === 'string' && skill ? skill : undefined;
      const reply = await (open
        ? this.answer(open, message)
        : agent.delegate(task, delegation, message, { ...DELEGATE, skillId }));
      if (!reply.question) return resultOf(reply);
      this.replies.set(delegation, reply);
      questions[agent.name] = { delegation, answers: open ? open.answers + 1 : 0 };
      return `The agent asks: ${plainTextOf(reply.question.parts)}\nCall this tool again with the answer.`;
    } catch (error) {
      if (error instanceof RemoteTaskError) throw new SkillError(error.message);
      if (!(error instanceof A2aClientError)) throw error;
      questions[agent.name] ??= open;
      // A refusal is in the remote agent's words, which may quote the message.
      logger.warn(`${error.transient ? error.message : `${agent.name}: ${error.reason}`} ${logLabelOf(task)}`);
      // The client's words for a network failure name internal addresses.
      throw new SkillError(error.transient ? `The agent ${agent.name} is unavailable` : error.message);
    }
  }

  private async answer(open: OpenQuestion, message: string): Promise<RemoteReply> {
    const asking = this.replies.get(open.delegation) ?? (await this.replay(open));
    this.replies.set(open.delegation, asking);
    return asking.question!.answer(message);
  }

  /** Gets back to a question of an earlier turn. Every round so far is a stored step, so nothing is sent. */
  private async replay({ delegation, answers }: OpenQuestion): Promise<RemoteReply> {
    let reply = await this.agent.delegate(this.task, delegation, [], DELEGATE);
    for (let round = 0; round < answers; round++) reply = await reply.question!.answer([]);
    return reply;
  }
}

function resultOf({ task, message }: RemoteReply): string {
  return artifactsTextOf(task?.artifacts) || plainTextOf((message ?? task?.status.message)?.parts ?? []) || 'Done';
}
