import { sliceOfSettings } from '../options/slice.js';

export class AgentsSettings extends sliceOfSettings('agent', 'agents') {}
