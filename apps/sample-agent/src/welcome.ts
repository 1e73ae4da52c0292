import type { Config } from './app.config.js';

const REQUEST = {
  jsonrpc: '2.0',
  id: 1,
  method: 'SendMessage',
  params: { message: { messageId: 'hello-1', role: 'ROLE_USER', parts: [{ text: 'Hello' }] } },
};

/** The agent's URLs and a command to try. */
export function welcome(origin: string, { role, path, auth, console }: Config['a2a']): string {
  if (role === 'worker') return `The worker is running. Health: ${origin}/health/ready`;
  const endpoint = new URL(path, origin).href;
  return `The agent is running.

  Endpoint  ${endpoint}
  Card      ${origin}/.well-known/agent-card.json
  Console   ${console ? endpoint.replace(/\/?$/, '/console') : 'off'}
  Health    ${origin}/health/ready

Try it${auth === 'anonymous' ? '' : ', adding a header with your credentials'}:

  curl ${endpoint} -H 'Content-Type: application/json' -d '${JSON.stringify(REQUEST)}'
`;
}
