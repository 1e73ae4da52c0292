import { text, timerMs } from '@a2a/server';
import { z } from 'zod';
import { headers, serviceUrl } from '../../service-options.js';

const STDIO_ONLY = ['args', 'env', 'cwd'] as const;

export const mcpServerOptions = z
  .strictObject({
    command: text.optional(),
    args: z.array(z.string()).optional(),
    env: z.record(text, z.string()).optional(),
    cwd: text.optional(),
    url: serviceUrl.optional(),
    headers: headers.optional(),
    tools: z.array(text).min(1).optional(),
    timeoutMs: timerMs.default(60_000),
  })
  .superRefine((options, context) => {
    const refuse = (message: string, ...path: string[]): void => context.addIssue({ code: 'custom', path, message });
    if (!options.command === !options.url) return refuse('must set either command or url');
    if (options.command && options.headers) refuse('needs url', 'headers');
    for (const name of STDIO_ONLY) if (options.url && options[name]) refuse('needs command', name);
  });

export type McpServerSettings = z.output<typeof mcpServerOptions>;
