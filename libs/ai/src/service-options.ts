import { httpUrl } from '@a2a/server';
import { z } from 'zod';

export const serviceUrl = httpUrl.refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'must hold no user name or password');

export const headerValue = z.string().regex(/^[\x20-\x7e]*$/, 'must be printable ASCII');
export const headers = z.record(z.string().regex(/^[\w-]+$/), headerValue);
