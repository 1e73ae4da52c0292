import type { SecretOptions } from './auth-options.interface.js';

/** Says whether a request is an operator's. Anything but `true` refuses it. */
// oxlint-disable-next-line typescript/no-explicit-any -- the request's type is the app's to declare
export type OperatorCheck = (request: any) => boolean | Promise<boolean>;

/** `true` serves only the part of the console that tries skills. */
export type ConsoleOptions =
  | undefined
  | boolean
  | {
      /** Who may see and act on the tasks of all callers. @default nobody */
      operator?: OperatorOptions;
    };

export type OperatorOptions =
  | {
      /** Static tokens by operator name, apart from those of callers. */
      tokens: Record<string, string | SecretOptions>;
    }
  | {
      /** Admits the callers to whom `auth` gives this scope. */
      scope: string;
    }
  | OperatorCheck;
