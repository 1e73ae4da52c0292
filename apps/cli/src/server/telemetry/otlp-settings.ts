import { UsageError } from '../../exit-code.js';

export type Signal = 'TRACES' | 'METRICS';

const PROTOCOLS = ['http/protobuf', 'http/json'] as const;

export const otelSetting = (name: string): string | undefined => process.env[`OTEL_${name}`]?.trim() || undefined;

/** How a signal is exported, if it is. The exporters read the endpoint, headers and the like for themselves. */
export function protocolOf(signal: Signal): (typeof PROTOCOLS)[number] | undefined {
  const forSignal = (name: string): string | undefined =>
    otelSetting(`EXPORTER_OTLP_${signal}_${name}`) ?? otelSetting(`EXPORTER_OTLP_${name}`);
  const isOff = otelSetting('SDK_DISABLED')?.toLowerCase() === 'true' || otelSetting(`${signal}_EXPORTER`) === 'none';
  if (isOff || !forSignal('ENDPOINT')) return undefined;
  const given = forSignal('PROTOCOL') ?? PROTOCOLS[0];
  const protocol = PROTOCOLS.find((known) => known === given);
  if (!protocol) throw new UsageError(`OTEL_EXPORTER_OTLP_PROTOCOL must be ${PROTOCOLS.join(' or ')}, and is ${given}`);
  return protocol;
}

export function exportsOtlp(): boolean {
  return Boolean(protocolOf('TRACES') ?? protocolOf('METRICS'));
}
