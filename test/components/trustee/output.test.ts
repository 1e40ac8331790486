import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readTree, scratch, umbrella } from '../../support/cli';
import { ROOT } from '../../support/needs';
import { find } from '../../support/stack';
import { tenant } from './support';

async function synth(format: string, tenants: readonly object[]) {
  const gitops = { repoUrl: 'https://git.example.com/platform.git', path: 'clusters/prod' };
  const cwd = scratch({ 'stack.json': JSON.stringify({ gitops, trustee: { tenants } }) });
  const { status } = await umbrella(['synth', 'stack.json', '--format', format, '--out', 'out'], { cwd });
  expect(status).toBe(0);
  return readTree(join(cwd, 'out'));
}

/** Lists of files and releases. */
const INDEX = /(^|\/)(kustomization\.yaml|helmfile\.yaml|\.umbrella[^/]*)$/;

test.each(['yaml', 'kustomize', 'argocd', 'flux', 'helm'])(
  'as %s, a tenant touches only its own files',
  async (format) => {
    const [alpha, omega] = [{ name: 'alpha' }, { name: 'omega', replicas: 2 }];
    const without = await synth(format, [alpha, omega]);
    for (const beta of [{ name: 'beta' }, { name: 'beta', referenceValues: { mr_td: ['0'] } }]) {
      const added = await synth(format, [beta, alpha, omega]);
      const paths = [...new Set([...Object.keys(without), ...Object.keys(added)])];
      const changed = paths.filter((path) => added[path] !== without[path] && !INDEX.test(path));
      expect(changed.filter((path) => !path.includes('beta'))).toEqual([]);
      expect(changed).not.toEqual([]);
    }
  },
);

test('the namespace is kept by Helm, Argo CD and Flux, whatever the annotations option says', () => {
  expect(
    find(tenant({ annotations: { 'helm.sh/resource-policy': 'delete' } }), 'Namespace').metadata.annotations,
  ).toEqual({
    'helm.sh/resource-policy': 'keep',
    'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
    'kustomize.toolkit.fluxcd.io/prune': 'disabled',
  });
});

const examples = readdirSync(join(ROOT, 'examples')).filter((name) => name.startsWith('trustee-'));
const WARNED: Record<string, string[]> = {
  'trustee-development': ['resourcePolicy.type', 'https.enabled', 'tokenSigner.insecure'],
  'trustee-operator': ['mode'],
  'trustee-validated-pattern': ['admin'],
};

test.each(examples)('the example %s synthesizes, with only the warnings that it is about', async (name) => {
  const { status, stdout, stderr } = await umbrella([
    'synth',
    join(ROOT, 'examples', name, 'umbrella.yaml'),
    '--out',
    '-',
  ]);
  expect(status).toBe(0);
  expect(stdout).toContain('name: kbs-service');
  expect([...stderr.matchAll(/trustee\.tenants\[\d+\]\.([\w.]+)/g)].map(([, field]) => field)).toEqual(
    WARNED[name] ?? [],
  );
});
