import { BadRequestException, Body, Controller, ForbiddenException, Headers, HttpCode, Post } from '@nestjs/common';
import { A2aClientError, replyText, stateName } from 'nest-a2a/client';
import { Panel, type Member } from '../panel/panel.js';
import { ChatDto } from './chat.dto.js';

export interface ChatReply {
  agent: string;
  taskId?: string;
  state?: string;
  text?: string;
  error?: string;
}

@Controller('chat')
export class ChatController {
  constructor(private readonly panel: Panel) {}

  @Post()
  @HttpCode(200)
  chat(@Body() chat: ChatDto, @Headers('origin') origin?: string): Promise<ChatReply[]> {
    // Any web site can reach a loopback port through its visitor's browser.
    if (origin !== undefined) throw new ForbiddenException('/chat is not for web pages');
    const members = this.panel.members.filter(({ agent }) => agent.name === (chat.agent ?? agent.name));
    if (members.length === 0) throw new BadRequestException('agent must be first or second');
    return Promise.all(members.map((member) => this.ask(member, chat)));
  }

  private async ask({ agent, skillId }: Member, { message, taskId, wait = true }: ChatDto): Promise<ChatReply> {
    try {
      const reply = await agent.send(message, { skillId, taskId, returnImmediately: !wait });
      const { task } = reply;
      return {
        agent: agent.name,
        taskId: task?.id,
        state: task && stateName(task.status.state),
        text: replyText(reply),
      };
    } catch (error) {
      if (!(error instanceof A2aClientError)) throw error;
      return { agent: agent.name, error: error.message };
    }
  }
}
