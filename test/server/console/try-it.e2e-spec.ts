import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { TaskState } from 'nest-a2a';
import type { Browser, Page } from 'playwright-core';
import { skill, startApp, type TestApp } from '../../support/app.js';
import { gate, skipUnless, until } from '../../support/index.js';
import { MARKUP, SKILLS, story } from './agent.js';
import { accessibilityFaults, enterCredentials, hasChromium, launchChromium, sendText, visit } from './browser.js';

skipUnless(hasChromium, describe)('trying an agent in the console', () => {
  let agent: TestApp;
  let browser: Browser;
  let page: Page;
  let faults: string[];

  beforeAll(async () => {
    browser = await launchChromium();
    agent = await startApp({
      options: {
        auth: { apiKeys: { alice: 'alice-key' } },
        agents: [
          { id: 'loud', name: 'Loud', description: 'Shouts', extensions: [{ uri: 'urn:test:volume', required: true }] },
        ],
        console: true,
      },
      providers: [...SKILLS, skill('shout', (text) => text.toUpperCase(), { agent: 'loud', hidden: true })],
    });
  });
  afterAll(() => Promise.all([browser?.close(), agent?.close()]));

  beforeEach(async () => {
    story.goesOn = gate();
    ({ page, faults } = await visit(browser, `${agent.url}/a2a/console`, {
      permissions: ['clipboard-read', 'clipboard-write'],
    }));
    await enterCredentials(page, { 'API key (X-API-Key)': 'alice-key' });
  });
  afterEach(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });

  const choose = (name: string) => page.getByRole('radio', { name: new RegExp(`^${name}`) }).check();
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const lastReply = () => page.getByRole('article', { name: 'Agent' }).last();
  const shown = (text: string) => lastReply().getByText(text, { exact: true }).waitFor();
  const storedTask = async () =>
    agent.rpc.with({ 'x-api-key': 'alice-key' }).get(await lastReply().locator('footer code').innerText());

  it('streams a conversation through its questions', async () => {
    await choose('story');
    await sendText(page, 'Tell me one');
    await shown('Once upon');
    await shown('working');
    story.goesOn.open();
    await shown('Once upon a time');
    await shown('Who is the hero?');
    await sendText(page, 'Ada', 'Answer');

    await page.getByLabel('age', { exact: true }).fill('31');
    await press('Send');
    expect(await lastReply().getByRole('alert').innerText()).toMatch(/age.*multiple of 10/);
    await page.getByLabel('age', { exact: true }).fill('30');
    await press('Send');

    await shown('completed');
    expect(await lastReply().getByRole('figure').allInnerTexts()).toEqual(['Ada was 30']);
    const first = await storedTask();
    expect(first.history).toHaveLength(5);

    await choose('echo');
    await sendText(page, 'Thanks');
    await shown('Thanks');
    const second = await storedTask();
    expect(second.id).not.toBe(first.id);
    expect(second.contextId).toBe(first.contextId);
  });

  it('cancels a task that is running, and one that is waiting', async () => {
    await choose('endless');
    await sendText(page, 'Go');
    await shown('Still going');
    await press('Cancel task');
    await shown('canceled');
    expect((await storedTask()).status.state).toBe(TaskState.Canceled);

    await choose('markup');
    await sendText(page, 'Ask me');
    await shown('input-required');
    await press('Cancel task');
    await shown('canceled');
    await page.getByRole('textbox', { name: 'Message' }).waitFor();
  });

  it('leaves a question open when another skill is chosen', async () => {
    await choose('markup');
    await sendText(page, 'Ask me');
    await shown('input-required');
    await choose('echo');
    await sendText(page, 'Something else');
    await shown('Something else');
  });

  it('takes up a broken stream where it stopped', async () => {
    await choose('story');
    await sendText(page, 'Tell me one');
    await shown('Once upon');
    agent.app.getHttpServer().closeAllConnections();
    await lastReply().getByRole('alert').waitFor();
    story.goesOn.open();
    await press('Reconnect');
    await shown('Who is the hero?');
    expect(await lastReply().getByRole('figure').allInnerTexts()).toEqual(['Once upon a time']);
  });

  it('makes a form of an input schema', async () => {
    await choose('order');
    await page.getByLabel('customer').fill('Ada');
    await page.getByLabel('express').selectOption('false');
    await page.getByLabel('extras').fill('{ "tip": 2.5 }');
    for (const line of [1, 2, 3]) {
      if (line > 1) await press('Add to lines');
      await page.getByLabel('size').last().selectOption('L');
      await page.getByLabel('count').last().fill(`${line}`);
    }
    await press('Remove lines 2');
    expect(await page.getByLabel('count').last().inputValue()).toBe('3');
    expect(await accessibilityFaults(page)).toEqual([]);
    await press('Send');

    await shown('completed');
    const lines = [1, 3].map((count) => ({ size: 'L', count }));
    expect((await storedTask()).artifacts![0].parts[0].data).toEqual({
      customer: 'Ada',
      express: false,
      extras: { tip: 2.5 },
      lines,
    });
  });

  it('sends attachments and metadata, and saves returned files', async () => {
    const buffer = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    await page.locator('input[type=file]').setInputFiles({ name: 'bÿtes.bin', mimeType: 'application/x-test', buffer });
    await press('Metadata');
    await page.getByLabel('Metadata').fill('{ "n": 3 }');
    await press('Send');
    await shown('completed');
    expect((await storedTask()).history![0].metadata).toEqual({ skillId: 'echo', n: 3 });

    const [download] = await Promise.all([
      page.waitForEvent('download'),
      lastReply().getByRole('button', { name: 'Save bÿtes.bin' }).click(),
    ]);
    expect(buffer.equals(await readFile(await download.path()))).toBe(true);
  });

  it('shows markup as text', async () => {
    await sendText(page, MARKUP);
    await shown(MARKUP);
    await page.getByText('artifactUpdate').first().click();
    await choose('page');
    await sendText(page, 'A page');
    await shown('page.html');
    await choose('markup');
    await sendText(page, 'Ask me');
    await shown(MARKUP);
    await page.getByLabel(MARKUP, { exact: true }).selectOption(MARKUP);
    expect(await page.locator('main :is(img, b, script, iframe, a[href^=javascript])').count()).toBe(0);
  });

  it('gives a curl command that repeats the request and holds no secret', async () => {
    const text = `It's "quoted", $HOME and \`pwd\` \\ too`;
    await sendText(page, text);
    await shown('completed');
    await press('Copy curl');
    const command = await until(() => page.evaluate<string>('navigator.clipboard.readText()'));
    expect(command).not.toContain('alice-key');

    const env = { PATH: process.env.PATH, A2A_TOKEN: 'alice-key' };
    const { stdout } = await promisify(execFile)('sh', ['-c', command], { env });
    expect(stdout).toContain(JSON.stringify(text));
    // The agent takes it for a repeat only if it is the same message.
    expect(stdout).toContain((await storedTask()).id);
  });

  it('asks for credentials when it is refused, and keeps the message', async () => {
    await enterCredentials(page, { 'API key (X-API-Key)': 'wrong' });
    await sendText(page, 'Hello');
    await press('Enter credentials');
    await page.getByLabel('API key').fill(' alice-key ');
    await press('Save');
    await press('Send');
    await shown('Hello');
  });

  it('talks to another agent, with its hidden skills and required extensions', async () => {
    await page.getByRole('combobox', { name: 'Agent' }).selectOption('loud');
    await page.getByRole('heading', { name: 'Loud' }).waitFor();
    await choose('shout');
    await sendText(page, 'quiet');
    await shown('QUIET');
  });

  it('works by keyboard alone', async () => {
    const tabTo = (selector: string) =>
      until(async () => {
        await page.keyboard.press('Tab');
        return page.locator(`${selector}:focus`).count();
      });
    story.goesOn.open();
    await tabTo('[type=radio]');
    await page.keyboard.press('ArrowDown');
    await tabTo('textarea');
    for (const [typed, reply] of [
      ['Begin', 'Who is the hero?'],
      ['Ada', 'How old?'],
      ['20', 'Ada was 20'],
    ]) {
      await page.keyboard.type(`${typed}\n`);
      await shown(reply);
    }
  });

  it('has no views for operators', async () => {
    expect(await page.getByRole('navigation').getByRole('link').allInnerTexts()).toEqual(['Try it']);
  });
});
