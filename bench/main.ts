import { cpus } from 'node:os';
import { Report } from './report.js';
import { Stage } from './stage.js';
import { ai } from './suites/ai.js';
import { bindings } from './suites/bindings.js';
import { core } from './suites/core.js';
import { durable } from './suites/durable.js';
import { fairness } from './suites/fairness.js';
import { growth } from './suites/growth.js';
import { host } from './suites/host.js';
import { million } from './suites/million.js';
import { overload } from './suites/overload.js';
import { push } from './suites/push.js';
import { sizes } from './suites/sizes.js';
import { soak } from './suites/soak.js';
import { streams } from './suites/streams.js';
import type { Suite } from './suites/suite.js';

const SUITES: Record<string, Suite> = {
  core,
  sizes,
  durable,
  push,
  host,
  bindings,
  ai,
  growth,
  million,
  streams,
  overload,
  fairness,
  soak,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
const unknown = names.find((name) => !Object.hasOwn(SUITES, name));
if (unknown) throw new Error(`There is no suite "${unknown}". The suites are: ${Object.keys(SUITES).join(', ')}`);

console.log(`Node ${process.version} on ${cpus().length} cores of ${cpus()[0].model}`);
const report = new Report();
for (const name of names) {
  const stage = await Stage.create();
  try {
    await SUITES[name](stage, report);
  } finally {
    await stage.end();
  }
}
console.log(report.misses.length > 0 ? `\nMissed: ${report.misses.join('; ')}` : '\nEvery target is met.');
