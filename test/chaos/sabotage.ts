import { cpSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Edits to the built product, each of which takes one guarantee's mechanism away. */
export const SABOTAGE = {
  fencing: {
    file: 'dist/libs/server/src/store/sql/append.sql.js',
    sound: 't.epoch = item.epoch AND t.seq = item.previous_seq',
    broken: 'true',
  },
  sweep: {
    file: 'dist/libs/server/src/cluster/sweeper.js',
    sound: 'async sweep() {',
    broken: 'async sweep() { return;',
  },
};

export type SabotageName = keyof typeof SABOTAGE;

/** Copies the build into an empty folder, and breaks the copy. */
export function copyBroken(name: SabotageName, folder: string): void {
  for (const path of ['package.json', 'dist/libs', 'dist/test']) cpSync(path, join(folder, path), { recursive: true });
  symlinkSync(realpathSync('node_modules'), join(folder, 'node_modules'));
  const { file, sound, broken } = SABOTAGE[name];
  const code = readFileSync(file, 'utf8');
  if (!code.includes(sound)) throw new Error(`Cannot break ${name}: ${file} no longer holds "${sound}"`);
  writeFileSync(join(folder, file), code.replace(sound, broken));
}
