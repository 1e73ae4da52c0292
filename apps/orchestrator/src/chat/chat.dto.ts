import { IsBoolean, IsNotEmpty, IsOptional, IsString, ValidateIf } from 'class-validator';

export class ChatDto {
  @IsString()
  @IsNotEmpty()
  message!: string;

  /** Sends to this agent only. */
  @ValidateIf(({ agent, taskId }: ChatDto) => agent !== undefined || taskId !== undefined)
  @IsString()
  agent?: string;

  /** That agent's task, whose question the message answers. */
  @IsOptional()
  @IsString()
  taskId?: string;

  /** `false` returns once the tasks exist, and leaves their results to the listener. */
  @IsOptional()
  @IsBoolean()
  wait?: boolean;
}
