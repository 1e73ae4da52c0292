/** The optional peers, each as `npm install` takes it. */
const INSTALL = {
  ai: 'ai@6',
  '@ai-sdk/openai-compatible': '@ai-sdk/openai-compatible@2',
  '@modelcontextprotocol/sdk': '@modelcontextprotocol/sdk@1',
};

export async function importPeer<Module>(name: keyof typeof INSTALL, load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.endsWith('MODULE_NOT_FOUND') || !message.includes(`'${name}`)) throw error;
    throw new Error(`nest-a2a/ai needs the package ${name}. Run: npm install ${INSTALL[name]}`, { cause: error });
  }
}
