import { cpSync, existsSync, readdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { readTree, scratch, spawnUmbrella, umbrella } from '../support/cli';
import { ROOT } from '../support/needs';

const ESM = `import { App } from 'cdk8s';\nimport { KuadrantStack, synthesize } from 'cdk8s-umbrella';\n`;
const CJS = `const { App } = require('cdk8s');\nconst { KuadrantStack } = require('cdk8s-umbrella');\n`;
const BUILD = `const app = new App();
new KuadrantStack(app, 'kuadrant', { namespace: 'edge', crds: { enabled: false } });
console.log('chatter');
`;

let expected: string;
beforeAll(async () => {
  const cwd = scratch({ 'umbrella.yaml': '{ namespace: edge, crds: { enabled: false } }' });
  expected = (await umbrella(['synth', '--out', '-'], { cwd })).stdout;
});

describe('an app as SOURCE', () => {
  test.each([
    ['calls app.synth()', 'main.ts', `${ESM}${BUILD}app.synth() as void;\nprocess.stdout.write('more');`],
    ['calls synthesize()', 'main.ts', `${ESM}${BUILD}synthesize(app);`],
    ['exports its App', 'main.ts', `${ESM}${BUILD}export { app };`],
    ['leaves a timer running', 'main.ts', `${ESM}${BUILD}app.synth();\nsetInterval(() => 0, 1000);`],
    ['exports a function', 'main.ts', `${ESM}export default async () => {${BUILD}return app; };`],
    ['synthesizes only as the main module', 'app.cjs', `${CJS}${BUILD}if (require.main === module) app.synth();`],
    [
      'synthesizes later, then exits',
      'app.js',
      `${CJS}setTimeout(() => {${BUILD}app.synth(); process.exit(0); }, 50);`,
    ],
  ])('%s', (_name, file, text) => {
    const cwd = scratch({ [file]: text });
    const { status, stdout, stderr } = spawnUmbrella(['synth', ...(file === 'main.ts' ? [] : [file]), '--out', '-'], {
      cwd,
    });
    expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringContaining('chatter') });
    expect(stdout).toBe(expected);
    expect(readdirSync(cwd)).toEqual([file]);
  });

  test('has its own copy of cdk8s', () => {
    const cwd = scratch({ 'main.ts': `${ESM}${BUILD}app.synth();` });
    for (const name of ['cdk8s', 'constructs']) {
      cpSync(realpathSync(join(ROOT, 'node_modules', name)), join(cwd, 'node_modules', name), { recursive: true });
    }
    expect(spawnUmbrella(['synth', '--out', '-'], { cwd })).toMatchObject({ status: 0, stdout: expected });
    expect(existsSync(join(cwd, 'dist'))).toBe(false);
  });

  // As an app from `umbrella init --typescript` has, when the installed command runs it.
  test.each(['helm', 'argocd'])('has its own copy of this package, and gives the same %s output', (format) => {
    const appFrom = (source: string) => `import { App, JsonPatch } from 'cdk8s';
import { Authorino, exposeValue, interpolate, KuadrantStack, Resource } from '${source}';
const app = new App();
const stack = new KuadrantStack(app, 'kuadrant', {
  crds: { enabled: false },
  gitops: { repoUrl: 'https://git.example.com/a.git', path: 'prod' },
  trustee: { operator: { enabled: true }, tenants: [{ name: 'a' }, { name: 'b', replicas: 2 }] },
});
new Authorino(stack, 'staging', { mode: 'direct', name: 'staging' });
stack.dnsOperator!.object('Deployment').addJsonPatch(JsonPatch.add('/spec/template/spec/dnsPolicy', 'Default'));
const data = { image: interpolate\`api:\${exposeValue(stack, 'tag', { default: 'v1' })}\` };
new Resource(stack, 'map', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'map' }, data });
app.synth();`;
    const cwd = scratch({ 'shared.ts': appFrom('cdk8s-umbrella'), 'own.ts': appFrom('./copy/src') });
    for (const name of ['src', 'imports']) cpSync(join(ROOT, name), join(cwd, 'copy', name), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
    const [shared, own] = ['shared', 'own'].map((name) => {
      const outcome = spawnUmbrella(['synth', `${name}.ts`, '--format', format, '--out', name], { cwd });
      expect(outcome).toMatchObject({ status: 0 });
      return readTree(join(cwd, name));
    });
    expect(own).toEqual(shared);
  });

  test.each([
    ['throws', `const a: number = 1;\nthrow new Error('no ' + a);`, /^error: main.ts:2: the app failed: no 1\n/],
    ['fails later', `setTimeout(() => Promise.reject(new Error('late')));`, /the app failed: late/],
    ['does not parse', 'const = ;', /the app failed: [^]*main.ts:1:6/],
    ['lacks a package', `import 'not-installed';`, /Cannot find module 'not-installed'\n.*npm install/],
    ['has no App', 'export const a = 1;', /no cdk8s App was synthesized or exported/],
    ['exits', 'process.exit(3);', /exited with status 3/],
    [
      'has bad options',
      `${ESM}new KuadrantStack(new App(), 'a', { namespce: 'b' });`,
      /^error: a: namespce: unknown key/,
    ],
  ])('%s', (_name, text, message) => {
    const { status, stdout, stderr } = spawnUmbrella(['synth'], { cwd: scratch({ 'main.ts': text }) });
    expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});
