import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { groupByCategory, renderSection } from './digest.js';
import { readFeed } from './feed.js';

const sample = readFileSync('apps/sample-agent/samples/news.rss', 'utf8');
const rss = (item: string) =>
  `<rss version="2.0" xmlns:d="http://purl.org/dc/elements/1.1/" xmlns:media="http://search.yahoo.com/mrss/"
    xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>T</title><item>${item}</item></channel></rss>`;

describe('readFeed', () => {
  it.each([
    ['CDATA with HTML', '<title><![CDATA[<b>Big</b> &amp; <a href="/x">bold</a>]]></title>', { title: 'Big & bold' }],
    ['escaped HTML', '<title>&lt;i&gt;Dune&lt;/i&gt; returns</title>', { title: 'Dune returns' }],
    ['entities', '<title>caf&eacute; &#8217;27 &#x1F600; AT&T</title>', { title: 'café ’27 😀 AT&T' }],
    ['brackets', '<title>Vec&lt;T&gt; is 1 &lt; 2</title>', { title: 'Vec<T> is 1 < 2' }],
    ['a number', '<title>007</title>', { title: '007' }],
    ['a wrapped title', '<title>\n  Two\r\n\tlines </title>', { title: 'Two lines' }],
    ["another namespace's title", '<media:title>Photo</media:title><title>Story</title>', { title: 'Story' }],
    ['a subject under any prefix', '<title>A</title><d:subject>Arts</d:subject>', { category: 'Arts' }],
    [
      'only full content',
      '<content:encoded><![CDATA[<h2>Hi</h2><img src="a.png"><script>x()</script><p>there</p>]]></content:encoded>',
      { summary: 'Hi there' },
    ],
  ])('reads an RSS item with %s', (_name, item, story) => {
    expect(readFeed(rss(item)).stories).toMatchObject([story]);
  });

  it('reads Atom, where text is HTML only when it says so', () => {
    const atom = `<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:title>Log</a:title><a:entry>
      <a:title>Why Vec&lt;T&gt; grows</a:title>
      <a:content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">It <b>doubles</b>.</div></a:content>
      <a:link rel="edit" href="https://example.com/edit"/><a:link href="https://example.com/vec"/>
      <a:category term="dev" label="Programming"/></a:entry></a:feed>`;
    expect(readFeed(atom)).toEqual({
      title: 'Log',
      stories: [
        { title: 'Why Vec<T> grows', summary: 'It doubles.', link: 'https://example.com/vec', category: 'Programming' },
      ],
    });
  });

  it('reads RSS 1.0', () => {
    const rdf = `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/">
      <channel><title>Old</title></channel><item><title>Still here</title></item></rdf:RDF>`;
    expect(readFeed(rdf)).toMatchObject({ title: 'Old', stories: [{ title: 'Still here' }] });
  });

  it('skips a byte-order mark and blank lines before the declaration', () => {
    expect(readFeed(`\uFEFF\r\n${sample}`)).toEqual(readFeed(sample));
  });

  it.each(['hello', '<html><body>Not found</body></html>', sample.slice(0, 300)])('refuses %j', (text) => {
    expect(() => readFeed(text)).toThrow(/feed format/);
  });
});

describe('the digest', () => {
  it("joins the publisher's categories with guessed ones, largest first", () => {
    const sections = groupByCategory(readFeed(sample).stories);
    expect(sections.map(({ category }) => category)).toEqual(['Business', 'Science', 'Other']);
    expect(renderSection(sections[0])).toBe(`
Business (2)
- Café chain doubles its profit
  Sales of tea & cake rose to €4 million.
  https://example.com/cafe?year=1&quarter=2
- Bank holds rates as inflation slows
  https://example.com/rates
`);
  });

  it.each([
    ['word '.repeat(100), `${'word '.repeat(40).trim()}…`],
    ['😀'.repeat(300), `${'😀'.repeat(200)}…`],
  ])('shortens a long summary between words or characters', (summary, short) => {
    expect(groupByCategory([{ title: 'A', summary }])[0].stories[0].summary).toBe(short);
  });
});
