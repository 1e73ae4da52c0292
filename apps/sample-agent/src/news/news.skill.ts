import { isUtf8 } from 'node:buffer';
import { MIMEType } from 'node:util';
import { Injectable } from '@nestjs/common';
import { decodeBuffer, getEncoding } from 'encoding-sniffer';
import { AgentSkill, SkillError, TaskContext, type Message } from 'nest-a2a';
import { groupByCategory, renderSection } from './digest.js';
import { readFeed, type Feed } from './feed.js';

/** Parsing holds the event loop, for a second or so at this length. */
const MAX_FEED_LENGTH = 5_000_000;

@Injectable()
export class NewsSkill {
  @AgentSkill({
    id: 'digest',
    name: 'News digest',
    description: 'Sorts the stories of an RSS or Atom feed, given as a file or as text, into categories',
    tags: ['news', 'rss', 'atom'],
    inputModes: [
      'application/rss+xml',
      'application/x-rss+xml',
      'application/atom+xml',
      'application/rdf+xml',
      'application/xml',
      'application/octet-stream',
      'text/*',
    ],
  })
  async digest(text: string, task: TaskContext): Promise<void> {
    await task.progress('Reading the feed');
    const { title, stories } = parsed(attachedText(task.message) ?? text);

    await task.progress(`Sorting ${stories.length} stories`);
    const sections = groupByCategory(stories);

    // The readable artifact comes last, since some callers read no other.
    await task.artifact('stories').end({ title, sections });
    const digest = task.artifact('digest');
    await digest.write(`${title || 'News'}: ${stories.length} ${stories.length === 1 ? 'story' : 'stories'}\n`);
    for (const section of sections) await digest.write(renderSection(section));
  }
}

function attachedText({ parts }: Message): string | undefined {
  const [file, another] = parts.filter(({ raw, url }) => raw !== undefined || url !== undefined);
  if (!file) return undefined;
  if (another) throw new SkillError('Send one feed at a time');
  if (file.raw === undefined) throw new SkillError('This agent works offline. Send the feed itself, not its URL');
  const charset = file.mediaType?.includes('/') ? new MIMEType(file.mediaType).params.get('charset') : null;
  const options = { transportLayerEncodingLabel: charset ?? undefined, defaultEncoding: 'utf-8' };
  const bytes = Buffer.from(file.raw, 'base64');
  if (/^utf-8$/i.test(getEncoding(bytes, options)) && !isUtf8(bytes)) {
    throw new SkillError('The feed is not in UTF-8. Name its encoding in its XML declaration or as a charset');
  }
  return decodeBuffer(bytes, options);
}

function parsed(xml: string): Feed {
  if (xml.length > MAX_FEED_LENGTH) throw new SkillError(`The feed is longer than ${MAX_FEED_LENGTH} characters`);
  try {
    return readFeed(xml);
  } catch (cause) {
    const problem = (cause as Error).message;
    throw new SkillError(`${problem}. Send the whole XML of an RSS or Atom feed, as a file or as text`, { cause });
  }
}
