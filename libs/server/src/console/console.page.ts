import { hash } from 'node:crypto';
import type { OutgoingHttpHeaders } from 'node:http';
import { SETUP_ELEMENT_ID, type PageSetup } from './page.contract.js';

export interface Page {
  headers: OutgoingHttpHeaders;
  html: string;
}

/** One document with its script and style inside, so it works under any prefix and its policy can name them by hash. */
export async function renderPage(setup: PageSetup): Promise<Page> {
  const { SCRIPT, STYLE } = await import('./assets.generated.js');
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${hash('sha256', SCRIPT, 'base64')}'`,
    `style-src 'sha256-${hash('sha256', STYLE, 'base64')}'`,
    "connect-src 'self'",
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ];
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>A2A console</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
</head>
<body>
<noscript>The console needs JavaScript.</noscript>
<script type="application/json" id="${SETUP_ELEMENT_ID}">${JSON.stringify(setup).replaceAll('<', '\\u003c')}</script>
<script>${SCRIPT}</script>
</body>
</html>`;
  const headers = {
    'content-type': 'text/html; charset=utf-8',
    'content-length': Buffer.byteLength(html),
    'content-security-policy': policy.join('; '),
    'cross-origin-opener-policy': 'same-origin',
    'referrer-policy': 'no-referrer',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-cache',
  };
  return { headers, html };
}
