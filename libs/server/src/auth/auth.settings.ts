import { sliceOfSettings } from '../options/slice.js';

export class AuthSettings extends sliceOfSettings('auth') {}
