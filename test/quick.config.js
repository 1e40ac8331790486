// `npm run test:quick`: the tests that run in jest's own process.
const { readdirSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const base = require('../jest.config');

// `describeWith` reads this.
process.env.UMBRELLA_QUICK = '1';

const STARTS_PROGRAMS = /spawnUmbrella|child_process|from 'typescript'|from 'eslint'/;
const slow = readdirSync(__dirname, { recursive: true }).filter(
  (file) => file.endsWith('.test.ts') && STARTS_PROGRAMS.test(readFileSync(join(__dirname, file), 'utf8')),
);

module.exports = {
  ...base,
  rootDir: '..',
  testPathIgnorePatterns: [...base.testPathIgnorePatterns, ...slow.map((file) => `<rootDir>/test/${file}`)],
};
