import { execFileSync } from 'node:child_process';
import { readManifests } from '../../../src/readers/manifests';
import { scratch, umbrella } from '../../support/cli';
import { describeWith } from '../../support/needs';
import { find, manifestsOf } from '../../support/stack';
import { changedRelease, finalShape, releaseOf, upstreamRelease } from './support';

describeWith(['helm', 'upstream'], 'the charts made from a release', () => {
  test.each([
    ['1.3.1', () => upstreamRelease('1.3.1')],
    ['1.6', finalShape],
    ['a changed copy', changedRelease],
  ])('%s take at install time what synthesis takes', async (_, objects) => {
    const release = releaseOf(objects());
    const values = {
      containerRegistry: 'registry.example.com/team',
      imagePullSecrets: ['pull'],
      networkPolicies: true,
      kuadrantOperator: { logLevel: 'debug', replicas: 2, nodeSelector: { pool: 'a' } },
      highAvailability: true,
      scheduling: { tolerations: [{ key: 'ours' }, { key: 'theirs' }] },
      dnsOperator: { providers: ['aws'], insecureHealthChecks: false, image: 'a.example/dns:1' },
    } as const;
    const cwd = scratch({ 'umbrella.json': JSON.stringify({ release }), 'values.json': JSON.stringify(values) });
    expect(await umbrella(['synth', '--format', 'helm'], { cwd })).toMatchObject({ status: 0 });
    const rendered = ['kuadrant', 'kuadrant-instance'].flatMap((chart) => {
      const args = ['template', chart, `dist/${chart}`, '-n', 'api', '-f', 'values.json'];
      const text = execFileSync('helm', args, { cwd, encoding: 'utf8', maxBuffer: 1 << 26 });
      return readManifests(text, chart).map(({ manifest }) => manifest);
    });
    const expected = manifestsOf({ ...values, release, namespace: 'api', createNamespace: false });
    for (const each of expected) expect(find(rendered, each.kind, each.metadata.name)).toEqual(each);
    expect(rendered).toHaveLength(expected.length);
  });
});
