import { cpSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Edits to the built product, each of which takes one guarantee's mechanism away. */
export const SABOTAGE = {
  fencing: [
    [
      'storage/sql/append.sql.js',
      't.epoch = item.epoch AND t.seq = item.previous_seq AND t.process_id = $21::int',
      'true',
    ],
    // The log's primary key is a second fence.
    ['storage/sql/append.sql.js', 'OR watched_by IS NOT NULL)', 'OR watched_by IS NOT NULL) ON CONFLICT DO NOTHING'],
    // A run that hears of its new epoch in time has no need of a fence.
    ['engine/runs/task-run.js', 'stop(kind) {', 'stop(kind) { return;'],
  ],
  sweep: [['engine/recovery/task.sweeper.js', 'async sweep() {', 'async sweep() { return;']],
  failover: [
    ['engine/streams/follower.js', 'const isRewound = this.isRewound(page);', 'const isRewound = false;'],
    [
      'engine/streams/task-stream.js',
      'snapshot && snapshot.seq >= follower.seq)',
      'snapshot && snapshot.seq < follower.seq) return this.read(); if (snapshot)',
    ],
    // Every era is then the first, so webhooks go on from their cursors.
    ['storage/liveness/membership.sql.js', 'a2a.era (id) VALUES ($10)', 'a2a.era (id) VALUES (left($10, 0))'],
  ],
} satisfies Record<string, [file: string, sound: string, broken: string][]>;

export type SabotageName = keyof typeof SABOTAGE;

/** Copies the build into an empty folder, and breaks the copy. */
export function copyBroken(name: SabotageName, folder: string): void {
  for (const path of ['package.json', 'dist/libs', 'dist/test']) cpSync(path, join(folder, path), { recursive: true });
  symlinkSync(realpathSync('node_modules'), join(folder, 'node_modules'));
  for (const [file, sound, broken] of SABOTAGE[name]) {
    const path = join(folder, 'dist/libs/server/src', file);
    const code = readFileSync(path, 'utf8');
    if (!code.includes(sound)) throw new Error(`Cannot break ${name}: ${file} no longer holds "${sound}"`);
    writeFileSync(path, code.replace(sound, broken));
  }
}
