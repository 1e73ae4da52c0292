import { llmRouterOptions, llmSkillOptions } from '@a2a/ai';
import { clientModuleOptions } from '@a2a/client';
import { agentOptions, moduleOptions } from '@a2a/server';
import { z } from 'zod';

/** An object schema's fields without some. `omit` refuses a schema that has rules across its fields. */
function fieldsOf<Shape extends z.ZodRawShape, Left extends keyof Shape>(
  { shape }: { shape: Shape },
  ...left: Left[]
): Omit<Shape, Left> {
  return Object.fromEntries(Object.entries(shape).filter(([name]) => !left.includes(name as Left))) as Omit<
    Shape,
    Left
  >;
}

const text = z.string().min(1, 'must not be empty');
const model = llmSkillOptions.shape.model.optional();

const skill = z.strictObject({ ...fieldsOf(llmSkillOptions, 'id', 'agent', 'input', 'tools'), model });

/** What an agent's skills have unless they say otherwise. */
export const inheritedFields = fieldsOf(skill, 'name', 'description', 'default', 'inputModes', 'outputModes');

export const cardFields = { ...fieldsOf(agentOptions, 'id', 'router', 'include'), name: text.optional() };

const agent = z.strictObject({
  ...cardFields,
  ...inheritedFields,
  skills: z.record(text, skill).optional().describe('Skills by id. Without them, a model gives the agent one, "chat"'),
  router: z
    .union([z.boolean(), z.strictObject({ ...llmRouterOptions.shape, model })], 'must be true, false or an object')
    .optional()
    .describe('Lets a model choose the skill'),
  module: text.optional().describe('A path from this file, or a package, that exports skills'),
  echo: z.boolean().optional().describe('Adds a skill that returns what it is sent'),
});

const server = z.strictObject({ host: text.optional(), port: z.int().min(0).max(65_535).optional() });

export const moduleFields = fieldsOf(moduleOptions, 'agent', 'agents', 'controllerDecorators');

export const configSchema = z.strictObject({
  $schema: text.optional(),
  server: server.optional(),
  ...moduleFields,
  // The environment may give it instead.
  auth: moduleFields.auth.optional(),
  path: moduleFields.path.default('/'),
  remoteAgents: clientModuleOptions.shape.agents.optional().describe('Agents that skills may hand work to, by name'),
  defaultAgent: text.optional().describe('The agent that also answers at the root. The first unless set'),
  agents: z
    .record(agentOptions.shape.id.unwrap(), agent)
    .refine((agents) => Object.keys(agents).length > 0, 'must name at least one agent'),
});

/** As the file has it, without defaults: the module and the skills fill in their own. */
export type Config = z.input<typeof configSchema>;
export type AgentConfig = z.input<typeof agent>;

export function pick<Value extends object, Fields extends object>(
  value: Value,
  fields: Fields,
): Pick<Value, keyof Fields & keyof Value> {
  const entries = Object.entries(value).filter(([name, member]) => name in fields && member !== undefined);
  return Object.fromEntries(entries) as Pick<Value, keyof Fields & keyof Value>;
}
