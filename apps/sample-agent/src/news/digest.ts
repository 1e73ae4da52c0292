import { categoryOf, OTHER } from './categories.js';
import type { Story } from './feed.js';

export interface Section {
  category: string;
  stories: Omit<Story, 'category'>[];
}

const SUMMARY = /^.{0,200}(?=\s|$)|^.{200}/u;

/** The largest section comes first, and what fits nowhere comes last. */
export function groupByCategory(stories: Story[]): Section[] {
  const sections = new Map<string, Section>();
  for (const story of stories) {
    const category = categoryOf(story);
    const section = sections.get(category.toLowerCase()) ?? { category, stories: [] };
    section.stories.push({ title: story.title, summary: shorten(story.summary), link: story.link });
    sections.set(category.toLowerCase(), section);
  }
  const weight = ({ category, stories }: Section): number => (category === OTHER ? 0 : stories.length);
  return [...sections.values()].sort((a, b) => weight(b) - weight(a));
}

/** Plain text, so that nothing a publisher wrote can turn into markup. */
export function renderSection({ category, stories }: Section): string {
  const items = stories.map(({ title, summary, link }) => `- ${[title, summary, link].filter(Boolean).join('\n  ')}\n`);
  return `\n${category} (${stories.length})\n${items.join('')}`;
}

function shorten(summary: string): string {
  const [start = ''] = SUMMARY.exec(summary) ?? [];
  return start === summary ? summary : `${start}…`;
}
