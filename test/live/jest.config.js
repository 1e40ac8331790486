const base = require('../../jest.config');

process.env.UMBRELLA_EVERY_KILL = '1';

module.exports = {
  ...base,
  rootDir: '../..',
  // `npm test` runs the last of these too, with fewer kills.
  testMatch: ['**/test/live/**/*.test.ts', '**/test/cluster/{migrate-helm,migrate-olm,stand-in,uninstall}.test.ts'],
  testPathIgnorePatterns: [],
};
