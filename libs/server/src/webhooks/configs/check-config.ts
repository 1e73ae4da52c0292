import { A2aError, isStorableId, type PushConfig } from '@a2a/protocol';

const MAX_URL_LENGTH = 2048;
const MAX_HEADER_LENGTH = 4096;
const HEADER_VALUE = /^[!-~]([ -~]*[!-~])?$/;
const SCHEME = /^[\w!#$%&'*+.^`|~-]{1,100}$/;

/** Throws unless a request can be made of the config. `prefix` leads to it in the caller's request. */
export function checkedUrlOf({ url, token, authentication }: PushConfig, prefix: string): URL {
  const refuse = (field: string, why: string): never => {
    throw A2aError.invalidField(prefix + field, why);
  };
  if (url.length > MAX_URL_LENGTH) refuse('url', `is longer than the limit of ${MAX_URL_LENGTH} characters`);
  const parsed = URL.parse(url);
  if (!parsed || !/^https?:$/.test(parsed.protocol) || !isStorableId(url)) {
    return refuse('url', 'must be an http or https URL');
  }
  if (parsed.username || parsed.password) refuse('url', 'must not hold credentials. Give them in authentication');

  const headers = { token, 'authentication.credentials': authentication?.credentials };
  for (const [field, value] of Object.entries(headers)) {
    if (value === undefined) continue;
    if (value.length > MAX_HEADER_LENGTH) refuse(field, `is longer than the limit of ${MAX_HEADER_LENGTH} characters`);
    if (!HEADER_VALUE.test(value)) {
      refuse(field, 'is sent as an HTTP header, so it must be printable ASCII with no space at either end');
    }
  }
  if (authentication && !SCHEME.test(authentication.scheme)) {
    refuse('authentication.scheme', 'must be the name of an HTTP authentication scheme, such as Bearer');
  }
  return parsed;
}
