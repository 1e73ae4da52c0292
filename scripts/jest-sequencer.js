import Sequencer from '@jest/test-sequencer';

const isSlow = ({ path }) => /[\\/]test[\\/](chaos|server[\\/](engine|storage))[\\/]/.test(path);

/** With no timings to go by, Jest begins with the largest files. The slowest are small, and would run last and alone. */
export default class SlowFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}
