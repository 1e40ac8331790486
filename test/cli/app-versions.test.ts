import { refuseOtherVersions } from '../../src/cli/app/versions';
import { packageInfo } from '../../src/core/package-info';
import { scratch, spawnUmbrella } from '../support/cli';

const [major = 0, minor = 0] = packageInfo().version.split('.').map(Number);
const copy = (version: string, name = 'cdk8s-umbrella') => ({
  'node_modules/cdk8s-umbrella/package.json': JSON.stringify({ name, version }),
  'node_modules/cdk8s-umbrella/index.js': '',
});
const check = (files: Record<string, string>) => () =>
  refuseOtherVersions([`${scratch(files)}/node_modules/cdk8s-umbrella/lib/src/index.js`], 'main.ts');

test.each(['0.1.0', `${major}.${minor}.99`])('an app with version %s is driven', (version) => {
  expect(check(copy(version))).not.toThrow();
});

test.each([
  [`${major}.${minor + 1}.0-rc.1`, 'new'],
  [`${major + 1}.0.0`, 'new'],
  ['0.0.9', 'old'],
])('version %s is too %s', (version, age) => {
  expect(check(copy(version))).toThrow(`too ${age} for this command`);
  expect(check(copy(version, 'another-package'))).not.toThrow();
});

test.each([
  ['main.cjs', "require('cdk8s-umbrella'); throw new Error('a symptom');"],
  ['main.mjs', "import 'cdk8s-umbrella'; import { App } from 'cdk8s'; new App().synth();"],
])('the command refuses %s with a newer copy', (file, text) => {
  const outcome = spawnUmbrella(['synth', file, '--out', '-'], { cwd: scratch({ ...copy('99.0.0'), [file]: text }) });
  expect(outcome).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(/99\.0\.0[^]*npx umbrella/) });
});

test('this copy refuses the command of the first release, which checks no versions', async () => {
  const [slots, key] = [globalThis as Record<symbol, unknown>, Symbol.for('cdk8s-umbrella.capture')];
  slots[key] = () => undefined;
  try {
    jest.resetModules();
    await expect(import('../../src/synth/capture')).rejects.toThrow(/command is older[^]*npx umbrella/);
  } finally {
    delete slots[key];
  }
});
