import { sliceOfSettings } from '../options/slice.js';

export class WebhookSettings extends sliceOfSettings('agent', 'publicUrl', 'push', 'role', 'secret') {}
