import type { VNode } from 'preact';
import { StateBadge, toneOf } from '../content/badge.js';
import { Artifacts, Parts } from '../content/parts.js';
import { isTerminal, type CardSkill } from '../protocol.js';
import { Problem } from '../shell/problem.js';
import { linkTo } from '../shell/route.js';
import { setup } from '../shell/setup.js';
import type { Conversation } from './conversation.js';
import { Following } from './following.js';
import type { Turn } from './turn.js';

export function Transcript({ conversation, skill }: { conversation: Conversation; skill?: CardSkill }): VNode {
  const turns = conversation.turns.value;
  if (turns.length === 0) return <Introduction skill={skill} />;
  return (
    <Following class="transcript" label="Messages" role="log" restartOn={turns.length}>
      {turns.map((turn) => (
        <TurnView key={turn.message.messageId} turn={turn} conversation={conversation} />
      ))}
    </Following>
  );
}

function Introduction({ skill }: { skill?: CardSkill }): VNode {
  return (
    <div class="empty">
      <strong>{skill?.name ?? 'Send a message'}</strong>
      <p>{skill?.description ?? "The agent's router, or its default skill, will take it."}</p>
      {skill?.inputModes && <p class="hint">Takes {skill.inputModes.join(', ')}</p>}
    </div>
  );
}

function TurnView({ turn, conversation }: { turn: Turn; conversation: Conversation }): VNode {
  const task = turn.task.value;
  const reply = turn.directReply.value ?? task?.status.message;
  const isCurrent = turn === conversation.current.value;
  const isBroken = turn.isActive.value && !turn.isStreaming.value;
  return (
    <>
      <article class="from-user" aria-label="You">
        {turn.skillName && <span class="hint">{turn.skillName}</span>}
        <Parts parts={turn.message.parts} />
      </article>
      <article class="from-agent" aria-label="Agent" aria-busy={turn.isStreaming.value}>
        <Artifacts artifacts={turn.artifacts.value} />
        {reply && (
          <div class={`reply ${task ? toneOf(task.status.state) : 'good'}`}>
            <Parts parts={reply.parts} />
          </div>
        )}
        <Problem error={turn.error.value}>
          {isBroken && (
            <button type="button" onClick={() => conversation.resume(turn)}>
              Reconnect
            </button>
          )}
        </Problem>
        {!task && turn.isStreaming.value && <span class="hint">Sending…</span>}
        {task && (
          <footer class="row">
            <StateBadge state={task.status.state} />
            {setup.operator ? (
              <a class="hint" href={linkTo('tasks', { task: task.id })}>
                Timeline
              </a>
            ) : (
              <code class="hint">{task.id}</code>
            )}
            {isCurrent && !isTerminal(task.status.state) && (
              <button type="button" class="small" onClick={() => void conversation.cancel(turn)}>
                Cancel task
              </button>
            )}
          </footer>
        )}
      </article>
    </>
  );
}
