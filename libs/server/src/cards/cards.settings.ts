import { sliceOfSettings } from '../options/slice.js';

export class CardSettings extends sliceOfSettings('agent', 'bindings', 'publicUrl', 'push', 'signCards', 'versions') {}
