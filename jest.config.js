const { availableParallelism } = require('node:os');

const swc = [
  '@swc/jest',
  { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' }, module: { type: 'commonjs' } },
];

// These packages ship only ES modules, which jest cannot require as they are.
const esmOnly = ['@kubernetes/client-node', '@marcbachmann/cel-js', 'openid-client', 'oauth4webapi', 'jose'];

module.exports = {
  roots: ['<rootDir>/test'],
  testEnvironment: '<rootDir>/test/support/environment.js',
  testMatch: ['**/*.test.ts'],
  // `npm run test:live` runs these.
  testPathIgnorePatterns: ['<rootDir>/test/live/'],
  // Examples import the package by its name.
  moduleNameMapper: { '^cdk8s-umbrella$': '<rootDir>/src/index.ts' },
  transform: { '\\.[jt]s$': swc },
  transformIgnorePatterns: [`/node_modules/(?!(${esmOnly.join('|')})/)`, '<rootDir>/lib/'],
  // Many tests start real programs, and a busy machine must not fail them.
  testTimeout: 300_000,
  // The slow suites often wait for other programs, and one more worker uses that time.
  maxWorkers: availableParallelism() + 1,
  testSequencer: '<rootDir>/test/support/sequencer.js',
  workerIdleMemoryLimit: '1500MB',
};
