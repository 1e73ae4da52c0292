import { applyDecorators, ParseIntPipe, SetMetadata, UsePipes } from '@nestjs/common';
import { AgentSkill, SkillDefinition, TaskContext, type InputOf, type SkillOptions } from 'nest-a2a';
import { z } from 'zod';
import { typeOf } from './same.js';

class QuarterDto {
  quarter!: string;
}

class YearDto {
  year!: number;
}

const Order = z.object({ item: z.string().transform((item) => item.length), count: z.number().default(1) });
const about = { id: 'skill', description: 'A skill' };
declare const unknownOptions: SkillOptions;

const Composed = () => applyDecorators(AgentSkill(about), SetMetadata('role', 'admin'));
const Wrapped = (): MethodDecorator => AgentSkill({ ...about, input: QuarterDto });

export class Accepted {
  @AgentSkill(about)
  text(_text: string, _task: TaskContext<{ total: number }>) {}

  @AgentSkill({ ...about, input: QuarterDto })
  nothing() {}

  @AgentSkill({ ...about, input: QuarterDto })
  anything(_input: unknown) {}

  @AgentSkill({ ...about, input: QuarterDto })
  protected async *dto({ quarter }: QuarterDto) {
    yield quarter;
  }

  @AgentSkill({ ...about, input: Order })
  output(_order: { item: number; count: number }) {}

  @AgentSkill<number>(about)
  @UsePipes(ParseIntPipe)
  pipedText(_count: number) {}

  @AgentSkill<YearDto>({ ...about, input: QuarterDto })
  pipedDto(_year: YearDto) {}

  @AgentSkill(unknownOptions)
  unknownInput(_year: YearDto) {}

  @Composed()
  composed(_text: string) {}

  @Wrapped()
  wrapped(_input: QuarterDto) {}
}

export class Refused {
  // @ts-expect-error: without `input` it is given text
  @AgentSkill(about)
  noInput(_input: QuarterDto) {}

  // @ts-expect-error: the context comes second
  @AgentSkill(about)
  contextFirst(_task: TaskContext) {}

  // @ts-expect-error: any text may come
  @AgentSkill(about)
  someText(_text: 'yes' | 'no') {}

  // @ts-expect-error: another DTO
  @AgentSkill({ ...about, input: QuarterDto })
  otherDto(_input: YearDto) {}

  // @ts-expect-error: a field that the DTO lacks
  @AgentSkill({ ...about, input: QuarterDto })
  moreFields(_input: QuarterDto & YearDto) {}

  // @ts-expect-error: it is given the schema's output
  @AgentSkill({ ...about, input: Order })
  beforeTransform(_order: z.input<typeof Order>) {}

  // @ts-expect-error: not what the pipes are said to give
  @AgentSkill<number>(about)
  notAsStated(_text: string) {}

  // @ts-expect-error: no such option
  @AgentSkill({ ...about, durabel: true })
  misspelt() {}
}

export const definitions: SkillDefinition[] = [
  new SkillDefinition(about, (text) => typeOf(text).is<string>()),
  new SkillDefinition({ ...about, input: QuarterDto }, (input) => typeOf(input).is<QuarterDto>()),
  new SkillDefinition({ ...about, input: Order }, (order: InputOf<typeof Order>) => typeOf(order.item).is<number>()),
  new SkillDefinition<YearDto>(unknownOptions, (input) => typeOf(input).is<YearDto>()),
  new SkillDefinition(unknownOptions, (_input: YearDto, _task: TaskContext<{ total: number }, typeof Order>) => {}),
  // @ts-expect-error: without `input` it is given text
  new SkillDefinition(about, (_input: QuarterDto) => {}),
  // @ts-expect-error: another DTO
  new SkillDefinition({ ...about, input: QuarterDto }, (_input: YearDto) => {}),
];

export const alone = new SkillDefinition(about, (text, task) => task.reply(text.trim()));
