import { batch, computed, signal } from '@preact/signals';
import type { VNode } from 'preact';
import type { AgentCard } from '../protocol.js';
import { setup } from '../shell/setup.js';
import { agentCard, agentId, cardUrl } from './agent.js';
import { conversation, startConversation } from './conversation.js';

/** Null leaves the choice to the agent. Until the user has chosen, it is the first skill. */
const chosenId = signal<string | null | undefined>(undefined);

export const chosenSkill = computed(() => {
  const skills = agentCard.value?.skills ?? [];
  return chosenId.value === null ? undefined : (skills.find(({ id }) => id === chosenId.value) ?? skills.at(0));
});

function chooseSkill(id: string | null): void {
  chosenId.value = id;
  conversation.value.changeSubject();
}

function chooseAgent(id: string): void {
  batch(() => {
    agentId.value = id;
    agentCard.value = chosenId.value = undefined;
    startConversation();
  });
}

export function CardPanel(): VNode {
  const card = agentCard.value;
  return (
    <section class="card-panel" aria-label="Agent card">
      {setup.agents.length > 1 && (
        <select aria-label="Agent" value={agentId.value} onChange={(event) => chooseAgent(event.currentTarget.value)}>
          {setup.agents.map((id) => (
            <option key={id}>{id}</option>
          ))}
        </select>
      )}
      {card && <Summary card={card} />}
      {card && (
        <fieldset class="skills">
          <legend>Skills</legend>
          {card.skills.map(({ id, name, description }) => (
            <Choice key={id} id={id} name={name} description={description} />
          ))}
          {card.skills.length > 1 && (
            <Choice id={null} name="Let the agent choose" description="Sends the message without naming a skill" />
          )}
        </fieldset>
      )}
    </section>
  );
}

function Summary({ card }: { card: AgentCard }): VNode {
  const { name, description, version, provider, supportedInterfaces } = card;
  const distinct = (values: string[]): string => [...new Set(values)].join(', ');
  return (
    <div class="summary">
      <h1>{name}</h1>
      <p>{description}</p>
      <p class="hint">
        {provider && `${provider.organization} · `}Version {version} · <a href={cardUrl.value}>Card as JSON</a>
        <br />
        A2A {distinct(supportedInterfaces.map(({ protocolVersion }) => protocolVersion))} over{' '}
        {distinct(supportedInterfaces.map(({ protocolBinding }) => bindingName(protocolBinding)))}
      </p>
    </div>
  );
}

const BINDING_NAMES: Record<string, string | undefined> = { JSONRPC: 'JSON-RPC', 'HTTP+JSON': 'REST', GRPC: 'gRPC' };

/** A binding from outside the specification is named by a URI. */
function bindingName(binding: string): string {
  return BINDING_NAMES[binding] ?? (/websocket/i.test(binding) ? 'WebSocket' : binding);
}

function Choice({ id, name, description }: { id: string | null; name: string; description: string }): VNode {
  return (
    <label class="skill">
      <input
        type="radio"
        name="skill"
        checked={id === (chosenSkill.value?.id ?? null)}
        onChange={() => chooseSkill(id)}
      />
      <strong>{name}</strong>
      <small>{description}</small>
    </label>
  );
}
