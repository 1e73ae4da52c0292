import { Injectable } from '@nestjs/common';
import { ConfigService } from '@nestjs/config';
import { A2aClient, InjectAgent } from 'nest-a2a/client';
import type { Config } from '../app.config.js';

export interface Member {
  agent: A2aClient;
  skillId?: string;
}

/** The agents that are asked, each with the skill to ask it for. */
@Injectable()
export class Panel {
  readonly members: Member[];

  constructor(
    @InjectAgent('first') first: A2aClient,
    @InjectAgent('second') second: A2aClient,
    config: ConfigService<Config, true>,
  ) {
    const skills = config.get('skills', { infer: true });
    this.members = [
      { agent: first, skillId: skills.first },
      { agent: second, skillId: skills.second },
    ];
  }
}
