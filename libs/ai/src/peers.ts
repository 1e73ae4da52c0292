import { importWithPeers } from '@a2a/server';

const MAJOR_VERSIONS = { ai: 6, '@ai-sdk/openai-compatible': 2, '@modelcontextprotocol/sdk': 1 };

export function importPeer<Module>(name: keyof typeof MAJOR_VERSIONS, load: () => Promise<Module>): Promise<Module> {
  return importWithPeers('nest-a2a/ai', { [name]: MAJOR_VERSIONS[name] }, load);
}
