import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Authorino, Phase } from '../../../src';
import { checkPlan } from '../../../src/checks';
import { scratch, umbrella } from '../../support/cli';
import { describeWith, UPSTREAM } from '../../support/needs';
import { errorsOf, find, manifestsOf, planOf } from '../../support/stack';
import { containerOf, finalShape, releaseOf } from './support';

describeWith(['upstream'], 'a release with a control plane', () => {
  const release = releaseOf(finalShape());

  test('has no child operator, and the servers come after kuadrant-operator', () => {
    const plan = planOf(
      { release, networkPolicies: true },
      (stack) => new Authorino(stack, 'second', { name: 'second' }),
    );
    const named = (pattern: RegExp) =>
      plan.objects.filter(({ manifest }) => pattern.test(manifest.metadata.name) && manifest.kind !== 'NetworkPolicy');
    expect(named(/^(authorino.|limitador.|dns-|dnsrecords|mcp|developer-portal|apikeys)/)).toEqual([]);
    expect(named(/^(authorino|limitador|second)$/).map(({ phase }) => phase)).toEqual(Array(3).fill(Phase.EXTENSIONS));
    expect(named(/^second$/)[0]!.manifest.spec).toMatchObject({ image: 'quay.io/kuadrant/authorino:v9.0.0' });
    expect(plan.components.flatMap(({ conflicts = [] }) => conflicts)).toEqual([]);
    expect(
      checkPlan(plan).filter(({ check, severity }) => severity === 'error' || check.startsWith('selector')),
    ).toEqual([]);
    expect(plan.warnings.map(({ message }) => message)).toContainEqual(
      expect.stringContaining('deny-all denies all incoming traffic'),
    );
  });

  test('the development commit deploys only two children, whose own files are left out', () => {
    const plan = planOf({ release: { manifests: join(UPSTREAM, 'lines/1.6-dev-b819411') } });
    const deployments = plan.objects.filter(({ manifest }) => manifest.kind === 'Deployment');
    expect(deployments.map(({ component }) => component)).toEqual(
      ['authorino', 'limitador', 'kuadrant-operator'].map((name) => `kuadrant/${name}`),
    );
    expect([plan.version, plan.warnings[1]!.message]).toEqual(['1.6.0-dev', expect.stringContaining('applies itself')]);
  });

  test('options move to where the control plane reads them or leaves them alone', () => {
    const manifests = manifestsOf({
      release,
      imagePullSecrets: ['pull'],
      dnsOperator: { providers: ['aws', 'google'], insecureHealthChecks: false, image: 'a.example/dns:1', replicas: 1 },
      limitador: { operator: { image: 'a.example/limitador-operator:1' } },
      mcpGateway: { enabled: true, brokerImage: 'a.example/broker:1' },
    });
    expect(find(manifests, 'ConfigMap').data).toEqual({ PROVIDER: 'aws,google', INSECURE_HEALTH_CHECKS: 'false' });
    expect(containerOf(find(manifests, 'Deployment')).env).toEqual(
      expect.arrayContaining([
        { name: 'RELATED_IMAGE_DNS_OPERATOR', value: 'a.example/dns:1' },
        { name: 'RELATED_IMAGE_LIMITADOR_OPERATOR', value: 'a.example/limitador-operator:1' },
        { name: 'RELATED_IMAGE_MCP_GATEWAY_BROKER', value: 'a.example/broker:1' },
      ]),
    );
    expect(find(manifests, 'ServiceAccount', 'authorino-operator').imagePullSecrets).toEqual([{ name: 'pull' }]);
  });

  test.each([
    ['dnsOperator.replicas', { dnsOperator: { replicas: 2 } }],
    ['dnsOperator.env', { dnsOperator: { env: [{ name: 'A', value: 'b' }] } }],
    ['dnsOperator.logLevel', { dnsOperator: { logLevel: 'debug' } }],
    ['dnsOperator.watchNamespaces', { dnsOperator: { watchNamespaces: ['a'] } }],
    ['dnsOperator.enabled', { dnsOperator: { enabled: false } }],
    ['mcpGateway.enabled', { mcpGateway: { enabled: false } }],
    ['mcpGatewayVersion', { mcpGatewayVersion: '0.9.1' }],
    ['authorino.operator.resources', { authorino: { operator: { resources: { limits: { cpu: 1 } } } } }],
    ['limitador.operator.enabled', { limitador: { operator: { enabled: false } } }],
    ['limitador.crds', { limitador: { crds: { enabled: false } } }],
    ['kuadrantOperator.enabled', { kuadrantOperator: { enabled: false }, authorino: { enabled: true } }],
  ])('%s is refused with the reason', (field, options) => {
    expect(errorsOf({ release, ...options })).toMatchObject([
      { field, message: expect.stringContaining('Kuadrant 1.6.0') },
    ]);
  });

  test.each(['yaml', 'kustomize', 'helm', 'flux', 'olm', 'argocd'])('is written as %s', async (format) => {
    const gitops = { repoUrl: 'https://git.example.com/a.git', path: 'a' };
    const cwd = scratch({ 'umbrella.json': JSON.stringify({ release, gitops }) });
    const { status, stderr } = await umbrella(['synth', '--format', format], { cwd });
    expect([status, stderr]).toEqual([0, expect.not.stringContaining('error')]);
    if (format !== 'argocd') return;
    expect(readFileSync(join(cwd, 'dist/manifests/50-extensions.yaml'), 'utf8')).toContain(
      'SkipDryRunOnMissingResource=true',
    );
  });
});
