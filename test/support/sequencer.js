const { readFileSync } = require('node:fs');
const { default: Sequencer } = require('@jest/test-sequencer');

/** What makes a file slow, slowest first. */
const SLOW = [/killAfterEachWrite|'registry'/, /CONTROL_PLANE/, /spawnUmbrella|describeWith/, /^/];

/** Starts the slow files first, so that no worker ends the run alone. On a clean checkout jest knows only their sizes. */
module.exports = class extends Sequencer {
  sort(tests) {
    const rank = (text) => SLOW.findIndex((sign) => sign.test(text));
    const ranks = new Map(tests.map((test) => [test, rank(readFileSync(test.path, 'utf8'))]));
    return super.sort(tests).sort((a, b) => ranks.get(a) - ranks.get(b));
  }
};
