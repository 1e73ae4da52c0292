import { SkillDefinition } from 'nest-a2a';

export const count = new SkillDefinition({ id: 'count', description: 'Counts the words of a text' }, (text) => ({
  words: text.match(/\S+/g)?.length ?? 0,
}));
