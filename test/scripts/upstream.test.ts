import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { Checkouts, output } from '../../scripts/upstream/checkouts';
import { updateCopy } from '../../scripts/upstream/copy';
import { samples } from '../../scripts/upstream/sources';
import { readTree, scratch, writeTree } from '../support/cli';
import { describeWith } from '../support/needs';

const GUIDE = `# A guide

1. Apply it:

   \`\`\`sh
   kubectl apply -f - <<END
   apiVersion: v1
   kind: Widget
   metadata: { name: first, namespace: "\${KUADRANT_GATEWAY_NS}" }
   spec: { pattern: a\\$ }
   ---
   apiVersion: v1
   kind: Other
   END
   \`\`\`

\`\`\`yaml
not: [an object
\`\`\`

\`\`\`yaml
apiVersion: v1
kind: Widget
metadata: { name: second }
\`\`\`
`;

describeWith(['git'], 'from a local repository', () => {
  const host = scratch({ 'team/app/docs/guide.md': GUIDE, 'team/app/crds/a.yaml': 'pinned', 'team/app/main.go': '' });
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((each) => [
    '-c',
    each,
  ]);
  const git = (...args: string[]) => output('git', '-C', join(host, 'team/app'), ...settings, ...args).trim();
  const pin = { repository: 'team/app', commit: '' };
  const checkouts = () => new Checkouts(`file://${host}`, scratch());

  beforeAll(() => {
    git('init');
    git('config', 'uploadpack.allowFilter', 'true');
    git('add', '.');
    git('commit', '-m', 'Pinned');
    pin.commit = git('rev-parse', 'HEAD');
    writeTree(host, { 'team/app/crds/a.yaml': 'later' });
    git('commit', '-am', 'Later');
  });

  test('only the files that are asked for are taken, as they were at the pinned commit', () => {
    const each = checkouts();
    const root = each.get(pin, 'crds');
    expect(readdirSync(root).sort()).toEqual(['.git', 'crds']);
    each.get(pin, 'docs/guide.md');
    expect(readTree(join(root, 'crds'))).toEqual({ 'a.yaml': 'pinned' });
    expect(existsSync(join(root, 'docs/guide.md'))).toBe(true);
  });

  test('a file, commit or example that is not there is an error', () => {
    expect(() => checkouts().get(pin, 'absent')).toThrow('team/app has no absent');
    expect(() => checkouts().get({ ...pin, commit: '1'.repeat(40) }, 'crds')).toThrow(/fetch/);
    expect(() => samples(checkouts(), pin, { 'docs/guide.md': { 'Widget/c': 2 } })).toThrow('no example for Widget/c');
  });

  test('examples are taken from a guide', () => {
    const files = samples(checkouts(), pin, { 'docs/guide.md': { 'Widget/a': 0, 'Widget/b': [1, 'spec.size'] } });
    expect(Object.keys(files)).toEqual(['samples/Widget/a.yaml', 'samples-rejected/Widget/b.yaml']);
    expect(parse(files['samples/Widget/a.yaml']!)).toMatchObject({
      metadata: { name: 'first', namespace: 'gateway-system' },
      spec: { pattern: 'a$' },
    });
    expect(files['samples-rejected/Widget/b.yaml']).toMatch(/^# rejected by .*spec\.size\n[^]*name: second/m);
  });
});

test('a copy is made once, replaced whole when the pins change, and kept when that fails', () => {
  const out = join(scratch(), 'copy');
  const offline = () => {
    throw new Error('offline');
  };
  expect(updateCopy(out, '1', () => ({ 'a/old.yaml': 'old' }))).toBe(true);
  expect(updateCopy(out, '1', offline)).toBe(false);
  expect(() => updateCopy(out, '2', offline)).toThrow('offline');
  expect(readTree(dirname(out))).toEqual({ 'copy/.stamp': '1', 'copy/a/old.yaml': 'old' });
  updateCopy(out, '2', () => ({ 'new.yaml': 'new' }));
  expect(readTree(dirname(out))).toEqual({ 'copy/.stamp': '2', 'copy/new.yaml': 'new' });
});

test("someone else's folder is never replaced", () => {
  const out = scratch({ 'notes.txt': 'mine' });
  expect(() => updateCopy(out, '1', () => ({}))).toThrow('did not write');
  expect(readTree(out)).toEqual({ 'notes.txt': 'mine' });
});
