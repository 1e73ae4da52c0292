import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { Inject, Injectable } from '@nestjs/common';
import { AgentSkill, TaskContext } from 'nest-a2a';

export const CHAT_MODEL = Symbol('chat model');

const Letter = Annotation.Root({
  topic: Annotation<string>,
  draft: Annotation<string | undefined>,
  feedback: Annotation<string | undefined>,
  sent: Annotation<boolean | undefined>,
});

type LetterState = typeof Letter.State;

function letterGraph(model: BaseChatModel) {
  return new StateGraph(Letter)
    .addNode('write', async ({ topic, draft, feedback }) => {
      const prompt = draft ? `Rewrite "${draft}": ${feedback}` : `Write a letter about ${topic}`;
      return { draft: (await model.invoke(prompt)).text };
    })
    .addNode('send', () => ({ sent: true }))
    .addConditionalEdges(START, ({ feedback }) => (feedback === 'send it' ? 'send' : 'write'))
    .addEdge('write', END)
    .addEdge('send', END)
    .compile();
}

@Injectable()
export class WriterSkills {
  private readonly graph;

  constructor(@Inject(CHAT_MODEL) model: object) {
    this.graph = letterGraph(model as BaseChatModel);
  }

  @AgentSkill({ id: 'letter', description: 'Drafts a letter, and revises it until you approve' })
  async *letter(topic: string, task: TaskContext<LetterState>) {
    const input = { ...task.state, topic, feedback: task.answer?.text };
    const stream = await this.graph.stream(input, { streamMode: ['messages', 'values'], signal: task.signal });
    for await (const [mode, chunk] of stream) {
      if (mode === 'messages') yield chunk[0].text;
      else task.state = chunk;
    }
    return task.state.sent ? task.complete('Sent') : task.inputRequired('Say "send it", or what to change');
  }
}
