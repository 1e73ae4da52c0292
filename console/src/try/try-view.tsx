import type { VNode } from 'preact';
import { Problem } from '../shell/problem.js';
import { agentId, cardError } from './agent.js';
import { CardPanel, chosenSkill } from './card-panel.js';
import { Composer } from './composer.js';
import { conversation, startConversation } from './conversation.js';
import { Transcript } from './transcript.js';
import { WirePanel } from './wire-panel.js';

export function TryView(): VNode {
  const skill = chosenSkill.value;
  return (
    <main class="try">
      <CardPanel />
      <section class="talk" aria-labelledby="talk-title">
        <header class="panel-head">
          <h2 id="talk-title">Conversation</h2>
          <button type="button" class="small" onClick={startConversation}>
            New conversation
          </button>
        </header>
        <Problem error={cardError.value} />
        <Transcript conversation={conversation.value} skill={skill} />
        <Composer key={`${agentId.value} ${skill?.id}`} conversation={conversation.value} skill={skill} />
      </section>
      <WirePanel exchanges={conversation.value.exchanges.value} />
    </main>
  );
}
