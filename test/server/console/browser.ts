import axe from 'axe-core';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';
import { installed } from '../../support/index.js';

const executablePath = installed('chromium');

export const hasChromium = Boolean(executablePath);

export function launchChromium(): Promise<Browser> {
  const quiet = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];
  return chromium.launch({ executablePath, args: [...quiet, '--disable-gpu', '--no-first-run'] });
}

export interface Visit {
  page: Page;
  /** Uncaught errors, breaches of the content security policy, and requests to any other origin. */
  faults: string[];
}

/** Opens a URL in a browser context of its own. */
export async function visit(browser: Browser, url: string, options?: BrowserContextOptions): Promise<Visit> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, locale: 'en-US', ...options });
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => /Content Security Policy|Trusted/i.test(line.text()) && faults.push(line.text()));
  page.on('request', (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()));
  await page.goto(url);
  return { page, faults };
}

export async function sendText(page: Page, text: string, label = 'Message'): Promise<void> {
  await page.getByRole('textbox', { name: label, exact: true }).fill(text);
  await page.keyboard.press('Enter');
}

export async function enterCredentials(page: Page, secrets: Record<string, string>): Promise<void> {
  await page.getByRole('banner').getByRole('button', { name: 'Credentials' }).click();
  for (const [label, secret] of Object.entries(secrets)) await page.getByLabel(label).fill(secret);
  await page.keyboard.press('Enter');
}

/** What axe finds against WCAG 2.1 AA, contrast included, and whether anything sticks out of the window. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    "axe.run({ runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'], preload: false })",
  );
  const tooWide = await page.evaluate<string[]>(`
    [...document.querySelectorAll('html, main, main > section, .table')]
      .filter((element) => element.scrollWidth > element.clientWidth)
      .map((element) => 'Too wide: ' + element.cloneNode().outerHTML)`);
  return [...violations.flatMap(({ help, nodes }) => nodes.map(({ html }) => `${help}: ${html}`)), ...tooWide];
}
