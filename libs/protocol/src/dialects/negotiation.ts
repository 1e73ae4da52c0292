import { A2aError } from '../errors.js';
import type { Operation } from '../model/operations.js';
import type { Dialect, ProtocolVersion } from './dialect.js';
import { v0_1 } from './v0_1/v0_1.dialect.js';
import { v0_3 } from './v0_3/v0_3.dialect.js';
import { v1 } from './v1/v1.dialect.js';

export const DIALECTS: Record<ProtocolVersion, Dialect> = { '1.0': v1, '0.3': v0_3, '0.1': v0_1 };

/** The dialect that an `A2A-Version` value asks for. A patch number is ignored, and 0.2 is read as 0.3. */
export function dialectFor(requested: string, served: readonly ProtocolVersion[]): Dialect {
  const minor = /^(\d+\.\d+)(\.\d+)?$/.exec(requested.trim())?.[1];
  const version = served.find((candidate) => candidate === (minor === '0.2' ? '0.3' : minor));
  if (version) return DIALECTS[version];
  throw versionNotSupported(requested, served);
}

/** Without a requested version, the method's name decides. A few names are in both old dialects. */
export function resolveMethod(
  method: string,
  requested: string | undefined,
  served: readonly ProtocolVersion[],
): { dialect: Dialect; operation: Operation; alternative?: Dialect } {
  const candidates = requested ? [dialectFor(requested, served)] : served.map((version) => DIALECTS[version]);
  const hasMethod = ({ methods }: Dialect): boolean => methods.has(method);
  const [dialect, alternative] = candidates.filter(hasMethod);
  if (dialect) return { dialect, operation: dialect.methods.get(method)!, alternative };
  const owner = Object.values(DIALECTS).find(hasMethod);
  if (owner && !requested) throw versionNotSupported(owner.version, served);
  const hint = owner ? `. It belongs to A2A ${owner.version}, and the request asks for ${candidates[0].version}` : '';
  throw new A2aError('METHOD_NOT_FOUND', `Method not found: ${method.slice(0, 100)}${hint}`);
}

function versionNotSupported(requested: string, served: readonly ProtocolVersion[]): A2aError {
  const supportedVersions = served.join(', ');
  const message = `A2A version ${requested.slice(0, 20)} is not supported. This agent speaks ${supportedVersions}`;
  return new A2aError('VERSION_NOT_SUPPORTED', message, { metadata: { supportedVersions } });
}
