import { sliceOfSettings } from '../options/slice.js';

export class ConsoleSettings extends sliceOfSettings('auth', 'console', 'publicUrl', 'role') {}
