import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { readTree, scratch, umbrella, writeTree } from './support/cli';
import { brokenLinks, pagesIn } from './support/markdown';
import { describeWith, ROOT } from './support/needs';

const LONG = 900_000;

function sh(cwd: string, program: string, ...args: string[]): string {
  // What `npm test` passes down would point these runs of npm at the checkout.
  const own = Object.entries(process.env).filter(
    ([name]) => !/^npm_(config_local_prefix|package_|lifecycle_)/.test(name),
  );
  const env = {
    ...Object.fromEntries(own),
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_prefer_offline: 'true',
  };
  return execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 26 });
}

const cdk8sSynth = (cwd: string, ...args: string[]) =>
  sh(cwd, join(ROOT, 'node_modules/.bin/cdk8s'), 'synth', '--no-check-upgrade', ...args);
const kindsIn = (folder: string) =>
  (
    Object.values(readTree(folder))
      .join('')
      .match(/^kind: .*/gm) ?? []
  ).sort();
const MAIN_JOB = `const app = new App();\nnew KuadrantStack(app, 'kuadrant');\n`;
const REQUIRE = `const { App } = require('cdk8s');\nconst { KuadrantStack, synthesize } = require('cdk8s-umbrella');\n`;
const IMPORT = `import { App } from 'cdk8s';\nimport { KuadrantStack, synthesize } from 'cdk8s-umbrella';\n`;

const SUITE_IMPORTS = {
  'node:assert/strict': 'deepEqual, match, ok, throws',
  cdk8s: 'App, Testing',
  'cdk8s-umbrella': 'AuthPolicy, buildPlans, CheckError, checkPlan, HttpRoute, KuadrantStack, RateLimitPolicy',
  'cdk8s-umbrella/testing': 'files, findings, manifest, manifests',
};
/** Its policies need the CEL parser and the regular expressions, which the checks load only then. */
const SUITE = `
test('a stack', () => {
  const stack = new KuadrantStack(new App(), 'k');
  const targetRef = HttpRoute.fromName('shop');
  AuthPolicy.apiKey(stack, 'auth', { targetRef, keyLabels: { app: 'shop' } });
  deepEqual(findings(stack), []);
  deepEqual(checkPlan(buildPlans(stack.node.root)[0]), []);
  deepEqual(manifest(stack, 'AuthPolicy').spec.targetRef, { group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', name: 'shop' });
  deepEqual(Testing.synth(stack), manifests(stack));
  ok(files(stack, { format: 'helm' })['helmfile.yaml']);
  RateLimitPolicy.perUser(stack, 'limit', { targetRef, limit: 1, window: '1s', user: '(' });
  match(findings(stack).map(({ message }) => message).join(), /is not CEL/);
  throws(() => files(stack), CheckError);
});`;

let reference: string;
beforeAll(async () => {
  reference = join(scratch(), 'dist');
  await umbrella(['synth', '--out', reference]);
});

test('cdk8s synth works in this repository, and spares dist/', () => {
  expect(readFileSync(join(ROOT, 'cdk8s.yaml'), 'utf8')).toMatch(/^output: cdk8s.out$/m);
  const out = join(scratch(), 'out');
  cdk8sSynth(ROOT, '--output', out);
  expect(kindsIn(out)).toEqual(kindsIn(reference));
});

describeWith(['registry', 'git', 'npm'], 'the installed package', () => {
  let repository: string;
  let fromPack: string;

  function installed(spec: string): string {
    const project = scratch({ 'package.json': '{"private": true}' });
    sh(project, 'npm', 'install', spec);
    return project;
  }

  function expectMainJob(project: string): void {
    writeTree(project, {
      'app.cjs': `${REQUIRE}${MAIN_JOB}synthesize(app, { outdir: 'by-require' });`,
      'app.mjs': `${IMPORT}${MAIN_JOB}synthesize(app, { outdir: 'by-import' });`,
    });
    sh(project, 'npx', '--no', 'umbrella', 'synth');
    sh(project, 'node', 'app.cjs');
    sh(project, 'node', 'app.mjs');
    for (const out of ['dist', 'by-require', 'by-import'])
      expect(readTree(join(project, out))).toEqual(readTree(reference));
    expect(existsSync(join(project, 'node_modules/cdk8s-umbrella/stack.schema.json'))).toBe(true);
    expect(existsSync(join(project, 'node_modules/cdk8s-umbrella/node_modules/cdk8s'))).toBe(false);
  }

  beforeAll(() => {
    // A copy, so that uncommitted work is tested and nothing is built in the checkout.
    repository = scratch();
    for (const file of sh(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')) {
      if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file));
    }
    sh(repository, 'git', 'init');
    sh(repository, 'git', 'add', '.');
    sh(
      repository,
      'git',
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.com',
      'commit',
      '--no-gpg-sign',
      '-m',
      'Copy',
    );

    const archives = scratch();
    symlinkSync(join(ROOT, 'node_modules'), join(repository, 'node_modules'));
    sh(repository, 'npm', 'pack', '--pack-destination', archives);
    fromPack = installed(join(archives, String(readdirSync(archives)[0])));
  }, LONG);

  test('runs the main job from npm pack', () => expectMainJob(fromPack), LONG);

  test('holds all that its manual links to', () => {
    const folder = join(fromPack, 'node_modules/cdk8s-umbrella');
    expect(pagesIn(folder)).toEqual(pagesIn(ROOT));
    expect(brokenLinks(folder)).toEqual([]);
  });

  test('runs the main job from a Git URL', () => expectMainJob(installed(`git+file://${repository}`)), LONG);

  test.each([
    ['app.mjs', `${IMPORT}await 0;\n${MAIN_JOB}app.synth();`],
    ['app.mts', `${IMPORT}await (0 as number);\n${MAIN_JOB}export default app;`],
    ['module/main.ts', `${IMPORT}await (0 as number);\n${MAIN_JOB}app.synth();`],
  ])('takes the ES module %s as SOURCE, with or without packages beside it', (file, text) => {
    for (const folder of [join(fromPack, 'esm'), scratch()]) {
      writeTree(folder, { [file]: text, 'module/package.json': '{"type": "module"}' });
      sh(folder, join(fromPack, 'node_modules/.bin/umbrella'), 'synth', file, '--out', 'out');
      expect(readTree(join(folder, 'out'))).toEqual(readTree(reference));
      expect(existsSync(join(folder, 'dist'))).toBe(false);
    }
  });

  test(
    'can be tested under jest, Vitest and node --test, with no configuration',
    () => {
      const suite = (runner: string, isEsm: boolean) =>
        Object.entries({ ...SUITE_IMPORTS, [runner]: 'test' })
          .map(([from, names]) =>
            isEsm ? `import { ${names} } from '${from}';` : `const { ${names} } = require('${from}');`,
          )
          .join('\n') + SUITE;
      writeTree(fromPack, {
        'jest/stack.test.js': suite('@jest/globals', false),
        'vitest/stack.test.ts': suite('vitest', true),
        'node/stack.test.mjs': suite('node:test', true),
      });
      sh(fromPack, 'npm', 'install', '--no-save', 'vitest@3.2.4');
      // A busy machine must not fail it at the runners' own limit of five seconds.
      const patient = `--testTimeout=${LONG}`;
      const jest = sh(fromPack, join(ROOT, 'node_modules/.bin/jest'), patient, '--json', 'jest/stack');
      expect(JSON.parse(jest).numPassedTests).toBe(1);
      const vitest = sh(fromPack, 'npx', '--no', '--', 'vitest', 'run', patient, '--reporter=json', 'vitest/stack');
      expect(JSON.parse(vitest).numPassedTests).toBe(1);
      expect(sh(fromPack, 'node', '--test', 'node/stack.test.mjs')).toMatch(/pass 1\b/);
    },
    LONG,
  );

  test(
    'writes an app that works as written, under either synthesizer and either copy of the command',
    () => {
      const [project, command] = [scratch(), join(fromPack, 'node_modules/.bin/umbrella')];
      sh(project, command, 'init', '--typescript');
      sh(project, 'npm', 'install');
      sh(project, 'npm', 'run', 'typecheck');
      expect(sh(project, 'npm', 'test')).toMatch(/pass 2\b/);
      expect(existsSync(join(project, 'dist'))).toBe(false);
      sh(project, 'npm', 'run', 'synth');
      sh(project, command, 'synth', '--out', 'by-other-copy');
      cdk8sSynth(project);
      for (const out of ['dist', 'by-other-copy']) expect(readTree(join(project, out))).toEqual(readTree(reference));
      expect(kindsIn(join(project, 'cdk8s.out'))).toEqual(kindsIn(reference));
    },
    LONG,
  );
});
