const js = require('@eslint/js');
const globals = require('globals');
const ts = require('typescript-eslint');
const noPlainUse = require('./scripts/eslint/no-plain-use');

// Each folder of src/ may import only from those before it.
const pipeline = [
  'apis',
  'core',
  'progress',
  'readers',
  'vendoring',
  'images',
  'serializer',
  'values',
  'tree',
  'options',
  'policies',
  'components',
  'stack-file',
  'checks',
  'synth',
  'testing',
  'cluster',
  'controller',
  'import',
  'cli',
];
// These see only the Plan, so that a new component needs no change in them.
const planOnly = ['checks', 'synth', 'cluster'];

const oneWay = pipeline.map((folder, index) => {
  const barred = [...pipeline.slice(index + 1), ...(planOnly.includes(folder) ? ['components', 'policies'] : [])];
  const patterns = barred.map((name) => ({
    regex: `^(\\.\\./)+${name}(/|$)`,
    message: `src/${folder} may not import src/${name}: see docs/internals/architecture.md.`,
  }));
  return { files: [`src/${folder}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
});

module.exports = ts.config(
  { ignores: ['lib', 'dist', 'coverage', '.tools', '.upstream*', '.api-*', 'cdk8s.out'] },
  js.configs.recommended,
  ts.configs.recommended,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }] } },
  { files: ['src/**'], rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' } },
  // A require inside a function is how a module is loaded only by the runs that need it.
  { files: ['src/**'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  // No type check covers these, and the live tests and the benchmark are seldom run.
  {
    files: ['test/**', 'bench/**', 'scripts/**'],
    languageOptions: { globals: { ...globals.node, ...globals.jest, NodeJS: false } },
    rules: { 'no-undef': 'error' },
  },
  { files: ['**/*.js'], rules: { '@typescript-eslint/no-require-imports': 'off', 'no-undef': 'off' } },
  // The one rule that needs types, which are slow to work out, runs only where options can be deferred.
  {
    files: ['src/components/**/*.ts', 'src/policies/**/*.ts'],
    languageOptions: { parserOptions: { project: './tsconfig.json', tsconfigRootDir: __dirname } },
    plugins: { values: { rules: { 'no-plain-use': noPlainUse } } },
    rules: { 'values/no-plain-use': 'error' },
  },
  oneWay,
);
