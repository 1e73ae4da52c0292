import type { VNode } from 'preact';
import { TasksView } from '../operate/tasks-view.js';
import { WebhooksView } from '../operate/webhooks-view.js';
import { WorkersView } from '../operate/workers-view.js';
import { agentCard } from '../try/agent.js';
import { TryView } from '../try/try-view.js';
import { CredentialsButton, CredentialsDialog } from './credentials-dialog.js';
import { callerSecret, isAsking, operatorToken } from './credentials.js';
import { linkTo, route } from './route.js';
import { setup } from './setup.js';

const OPERATOR_VIEWS = [
  { id: 'tasks', title: 'Tasks', View: TasksView },
  { id: 'webhooks', title: 'Webhooks', View: WebhooksView },
  { id: 'workers', title: 'Workers', View: WorkersView },
];
const VIEWS = [{ id: 'try', title: 'Try it', View: TryView }, ...(setup.operator ? OPERATOR_VIEWS : [])];

export function App(): VNode {
  const current = VIEWS.find(({ id }) => id === route.value.view) ?? VIEWS[0];
  document.title = `${current.title} · ${agentCard.value?.name ?? 'A2A'} console`;
  return (
    <div class="app">
      <header class="bar">
        <span class="brand">
          <svg viewBox="0 0 24 24" aria-hidden="true">
            <rect width="24" height="24" rx="6" />
            <path d="M6.5 9h11l-3-3M17.5 15h-11l3 3" />
          </svg>
          <span>A2A console</span>
        </span>
        <nav aria-label="Views">
          {VIEWS.map(({ id, title }) => (
            <a key={id} href={linkTo(id)} aria-current={id === current.id ? 'page' : undefined}>
              {title}
            </a>
          ))}
        </nav>
        <CredentialsButton>
          {callerSecret.value || operatorToken.value ? 'Credentials ✓' : 'Credentials'}
        </CredentialsButton>
      </header>
      <current.View />
      {isAsking.value && <CredentialsDialog />}
    </div>
  );
}
