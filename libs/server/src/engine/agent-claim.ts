import { Injectable } from '@nestjs/common';
import { AgentRegistry } from '../agents/agent.registry.js';
import { DEFAULT_AGENT_ID } from '../options/agent.options.js';
import { Database, type Statement } from '../storage/database/database.js';

/** Returns the names of id $1, to which $2 is added if it is the first or if $3 says so. Of two firsts, one wins. */
const recordName: Statement = {
  name: 'a2a_record_agent_name',
  text: `
    INSERT INTO a2a.agent AS known (id, names) VALUES ($1, ARRAY[$2::text])
    ON CONFLICT (id) DO UPDATE
    SET names = CASE WHEN $3 THEN array_remove(known.names, $2) || excluded.names ELSE known.names END
    RETURNING names`,
};

/** Keeps two services that both left their agent's id unset from taking each other's tasks. */
@Injectable()
export class AgentClaim {
  constructor(
    private readonly database: Database,
    private readonly registry: AgentRegistry,
  ) {}

  async assert(): Promise<void> {
    const agent = this.registry.agents.get(DEFAULT_AGENT_ID);
    if (!agent) return;
    const { id, name } = agent.settings;
    const [{ names }] = await this.database.query<{ names: string[] }>(recordName, [agent.id, name, id !== undefined]);
    if (names.includes(name)) return;
    throw new Error(
      `The agent "${name}" has no id, and in the schema "${this.database.server.schema.tasks}" the default id belongs ` +
        `to the agent "${names.at(-1)}". If they are different services, give this one its own \`database.schema\` ` +
        `(A2A_DATABASE_SCHEMA) or \`agent.id\`. If it was renamed, set \`agent.id\` to '${DEFAULT_AGENT_ID}' to keep its tasks`,
    );
  }
}
