import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { TaskState } from 'nest-a2a';
import type { Browser, Page } from 'playwright-core';
import { startApp, type TestApp } from '../../support/app.js';
import {
  createStorage,
  hasPostgres,
  LOOPBACK,
  RecordingWebhook,
  skipUnless,
  until,
  type RpcCaller,
} from '../../support/index.js';
import { MARKUP, SKILLS, story } from './agent.js';
import { accessibilityFaults, enterCredentials, hasChromium, launchChromium, sendText, visit } from './browser.js';

const options = {
  auth: { bearer: { alice: 'alice-token', bob: 'bob-token' } },
  console: { operator: { tokens: { olga: 'operator-token' } } },
};

skipUnless(hasChromium, describe)('operating an agent in the console', () => {
  let agent: TestApp;
  let alice: RpcCaller;
  let browser: Browser;
  let page: Page;
  let faults: string[];

  beforeAll(async () => {
    browser = await launchChromium();
    agent = await startApp({ options: { ...options, push: { allowHosts: [LOOPBACK] } }, providers: SKILLS });
    alice = agent.rpc.as('alice-token');
    story.goesOn.open();
  });
  afterAll(() => Promise.all([browser?.close(), agent?.close()]));
  afterEach(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });

  async function open(view: string, { url } = agent) {
    ({ page, faults } = await visit(browser, `${url}/a2a/console#/${view}`));
    await enterCredentials(page, { 'Operator token': 'operator-token', 'Bearer token': 'alice-token' });
  }
  const panel = () => page.getByRole('region', { name: 'Task', exact: true });
  const row = (text: string) => page.getByRole('row').filter({ hasText: text });
  const entries = () => panel().locator('.entry-head strong').allInnerTexts();

  it('refuses an ordinary caller', async () => {
    const task = await alice.send('A private matter');
    ({ page, faults } = await visit(browser, `${agent.url}/a2a/console#/tasks?task=${task.id}`));
    await enterCredentials(page, { 'Bearer token': 'alice-token', 'Operator token': 'alice-token' });
    await panel().getByRole('alert').getByText('for operators').waitFor();
    expect(await page.content()).not.toContain('A private matter');

    await enterCredentials(page, { 'Operator token': 'operator-token' });
    await panel().getByRole('figure').getByText('A private matter').waitFor();

    await enterCredentials(page, { 'Operator token': '' });
    await page.getByText('A private matter').first().waitFor({ state: 'detached' });
    for (const view of ['Webhooks', 'Workers']) {
      await page.getByRole('link', { name: view }).click();
      await page.getByRole('heading', { name: view }).waitFor();
      await page.getByRole('alert').getByText('for operators').waitFor();
    }
  });

  it("lists every caller's tasks as they come, and filters them", async () => {
    await alice.send('From Alice');
    await open('tasks');
    await row('From Alice').waitFor();
    const asking = await agent.rpc.as('bob-token').send('From Bob', { skill: 'story' });
    await row('From Bob').getByText('input-required').waitFor();

    await page.getByRole('combobox', { name: 'State' }).selectOption('input-required');
    await row('From Bob').waitFor();
    await row('From Alice').waitFor({ state: 'detached' });
    await page.getByLabel('Caller').fill('alice');
    await page.keyboard.press('Enter');
    await page.getByText('No task matches').waitFor();

    await page.getByLabel('Task or context id').fill(` ${asking.id} `);
    await page.keyboard.press('Enter');
    await panel().getByText('Who is the hero?').waitFor();
  });

  it('shows the steps and failed attempts of a task, all as text', async () => {
    const task = await alice.send(MARKUP, { skill: 'flaky' });
    await open(`tasks?task=${task.id}`);
    await panel().getByText('Ticket printed').waitFor();
    expect(await entries()).toEqual(['Message', 'Step: reserve', 'Attempt 1 failed', 'Artifacts', 'Completed']);
    expect(await panel().innerText()).toContain(`Error: The printer jammed on ${MARKUP}`);
    expect(await panel().innerText()).toContain('{"seat":14}');
    expect(await page.locator('main :is(img, b, script, a[href^=javascript])').count()).toBe(0);
  });

  it('follows a task through its turns, and cancels it', async () => {
    const { id } = await alice.send('Begin', { skill: 'story' });
    await open(`tasks?task=${id}`);
    await panel().getByText('Who is the hero?').waitFor();
    await alice.send('Ada', { taskId: id });
    await panel().getByRole('region', { name: 'Turn 2' }).getByText('How old?').waitFor();

    page.once('dialog', (dialog) => void dialog.accept());
    await page.getByRole('button', { name: 'Cancel task' }).click();
    await panel().getByText('Cancel requested').waitFor();
    expect(await entries()).toEqual(['Message', 'Artifacts', 'Asked', 'Answer', 'Cancel requested', 'Canceled']);
    expect((await alice.get(id)).status.state).toBe(TaskState.Canceled);
  });

  it('retries a delivery that has given up', async () => {
    const webhook = await RecordingWebhook.start((_delivery, response) => response.writeHead(410).end());
    try {
      const taskPushNotificationConfig = { url: `${webhook.url}hook?key=hidden-key`, token: 'hidden-token' };
      await alice.send('Tell me later', { configuration: { taskPushNotificationConfig } });
      await open('webhooks');
      const delivery = page.getByRole('listitem').filter({ hasText: webhook.url });
      await delivery.getByText('failed', { exact: true }).waitFor();
      expect(await delivery.innerText()).toContain('410');
      expect(await page.content()).not.toMatch(/hidden-(key|token)/);

      webhook.deliveries.length = 0;
      webhook.respond = (_delivery, response) => response.end();
      await delivery.getByRole('button', { name: 'Retry now' }).click();
      await delivery.getByText('delivered').waitFor();
      expect(webhook.deliveries.at(-1)!.body).toContain(TaskState.Completed);
    } finally {
      await webhook.close();
    }
  });

  skipUnless(hasPostgres, it)('shows a queue that has no worker, and the worker that then comes', async () => {
    const storage = await createStorage();
    const apps = [await startApp({ storage, options: { ...options, role: 'api' }, providers: SKILLS })];
    try {
      for (const text of ['One', 'Two']) await apps[0].rpc.as('alice-token').start(text, { skill: 'flaky' });
      await open('workers', apps[0]);
      await page.getByRole('alert').getByText('no process has the role').waitFor();
      const depth = row('flaky').getByRole('cell').nth(1);
      expect(await depth.innerText()).toBe('2');

      apps.push(await startApp({ storage, options: { ...options, role: 'worker' }, providers: SKILLS }));
      await page.getByRole('cell', { name: 'worker', exact: true }).waitFor();
      await until(async () => (await depth.innerText()) === '0');
    } finally {
      await Promise.all(apps.map((app) => app.close()));
      await storage.remove();
    }
  });

  it('is readable in light and dark, on a wide window and a narrow one', async () => {
    await open('try');
    await page.getByRole('radio', { name: 'flaky' }).check();
    await sendText(page, 'x'.repeat(300));
    await page.getByText('Ticket printed').first().waitFor();
    const views = [
      async () => {},
      () =>
        page
          .getByRole('link', { name: 'Timeline' })
          .click()
          .then(() => page.getByText('Artifacts').waitFor()),
      () => page.keyboard.press('Escape').then(() => panel().waitFor({ state: 'detached' })),
      () =>
        page
          .getByRole('link', { name: 'Webhooks' })
          .click()
          .then(() => page.locator('.centred .sheet').waitFor()),
      () =>
        page
          .getByRole('link', { name: 'Workers' })
          .click()
          .then(() => page.getByText('Processes').waitFor()),
    ];
    for (const show of views) {
      await show();
      for (const [colorScheme, width] of [
        ['dark', 360],
        ['light', 1280],
      ] as const) {
        await page.emulateMedia({ colorScheme });
        await page.setViewportSize({ width, height: 800 });
        expect(await accessibilityFaults(page)).toEqual([]);
      }
    }
  });
});
