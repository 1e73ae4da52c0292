import { randomBytes } from 'node:crypto';
import { JsonRpcCaller } from '../callers/json-rpc.js';
import { compareRates } from '../measure.js';
import { echoing } from '../works.js';
import { SDK, type Suite } from './suite.js';

const SIZES = [
  { name: '1 kB', bytes: 1e3, callers: 64 },
  { name: '100 kB', bytes: 1e5, callers: 16 },
  { name: '10 MB', bytes: 1e7, callers: 2 },
];

export const sizes: Suite = async (stage, report) => {
  const [ours, sdk] = (await Promise.all([stage.agent(), stage.sdkOnPostgres()])).map(
    (program) => new JsonRpcCaller(program),
  );
  report.section('Message sizes');
  for (const { name, bytes, callers } of SIZES) {
    const text = randomBytes(bytes * 0.75).toString('base64');
    const rates = await compareRates(
      { ours: echoing(ours, text), sdk: echoing(sdk, text) },
      { callers, afterWarmUp: stage.analyze },
    );
    report.ratio(`Echo of ${name}, ${callers} callers`, 'tasks/s', rates.ours, [SDK, rates.sdk], { atLeast: 1 });
  }
};
