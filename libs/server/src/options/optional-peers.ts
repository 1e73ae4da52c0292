/** Loads code that needs optional peers, each given by name with the major version to install. */
export async function importWithPeers<Module>(
  entryPoint: string,
  peers: Record<string, number>,
  load: () => Promise<Module>,
): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const missing = Object.keys(peers).find((name) => message.includes(`'${name}`));
    if (!code?.endsWith('MODULE_NOT_FOUND') || !missing) throw error;
    const install = Object.entries(peers).map(([name, major]) => `${name}@${major}`);
    throw new Error(`${entryPoint} needs the package ${missing}. Run: npm install ${install.join(' ')}`, {
      cause: error,
    });
  }
}
