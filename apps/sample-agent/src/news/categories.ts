import type { Story } from './feed.js';

export const OTHER = 'Other';

const KEYWORDS = Object.entries({
  Business: /\b(bank|business|compan(y|ies)|earnings|economy|inflation|investor|market|merger|profit|stock)s?\b/gi,
  Health: /\b(cancer|disease|doctor|drug|health|hospital|medicine|patient|vaccine|virus)s?\b/gi,
  Politics: /\b(congress|election|government|minister|parliament|president|senate|treaty|vote|voter)s?\b/gi,
  Science: /\b(astronomer|climate|fossil|physics|planet|researcher|science|scientist|species|telescope)s?\b/gi,
  Sport: /\b(championship|coach|cricket|football|league|marathon|olympic|sport|tennis|tournament)s?\b/gi,
  Technology: /\b(ai|app|browser|chip|computer|database|internet|robot|smartphone|software|technology)s?\b/gi,
});

/** The publisher's category, or else the one with the most English keywords in the story. A title's count double. */
export function categoryOf({ category, title, summary }: Story): string {
  if (category) return category;
  let best = { name: OTHER, score: 0 };
  for (const [name, keywords] of KEYWORDS) {
    const score = 2 * (title.match(keywords)?.length ?? 0) + (summary.match(keywords)?.length ?? 0);
    if (score > best.score) best = { name, score };
  }
  return best.name;
}
