import { parseFeed, type AtomFeed } from 'feedsmith';
import { compile } from 'html-to-text';

export interface Story {
  title: string;
  summary: string;
  link?: string;
  /** The first category that the publisher gave it. */
  category?: string;
}

export interface Feed {
  title: string;
  stories: Story[];
}

const htmlToText = compile({
  wordwrap: false,
  limits: { maxDepth: 50 },
  selectors: [
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6', 'li', 'ol', 'ul', 'td'].map((selector) => ({ selector, format: 'block' })),
    { selector: 'a', format: 'inline' },
    { selector: 'img', format: 'skip' },
  ],
});

const oneLine = (text = ''): string => text.replace(/\s+/g, ' ').trim();
const fromHtml = (html = ''): string => oneLine(htmlToText(html));

/** RSS does not say whether a text is HTML. A lone bracket, as in `Vec<T>`, is not enough to think so. */
const fromRss = (text = ''): string => (/<\/\w+>|<(br|img|p)\b|&#?\w+;/i.test(text) ? fromHtml(text) : oneLine(text));

const fromAtom = (text?: { value?: string; type?: string }): string =>
  text?.type?.includes('html') ? fromHtml(text.value) : oneLine(text?.value);

function atomStory({ title, summary, content, links, categories }: AtomFeed.Entry<string>): Story {
  return {
    title: fromAtom(title),
    summary: fromAtom(summary ?? content),
    link: links?.find(({ rel = 'alternate' }) => rel === 'alternate')?.href,
    category: oneLine(categories?.[0]?.label ?? categories?.[0]?.term) || undefined,
  };
}

/** Reads RSS 0.9 to 2.0 and Atom, and throws on anything else. */
export function readFeed(xml: string): Feed {
  const { format, feed } = parseFeed(xml);
  if (format === 'json') throw new Error('JSON Feed is not supported');
  if (format === 'atom') return { title: fromAtom(feed.title), stories: (feed.entries ?? []).map(atomStory) };
  const stories = (feed.items ?? []).map((item) => ({
    title: fromRss(item.title),
    summary: fromRss(item.description ?? item.content?.encoded),
    link: item.link,
    category: fromRss(('categories' in item && item.categories?.[0]?.name) || item.dc?.subjects?.[0]) || undefined,
  }));
  return { title: fromRss(feed.title), stories };
}
