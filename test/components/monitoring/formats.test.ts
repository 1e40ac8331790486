import { documentsIn, filesOf } from '../../support/gitops';
import { planOf } from '../../support/stack';
import { monitorsIn, ON, rulesIn } from './support';

const plan = planOf({
  ...ON,
  mcpGateway: { enabled: true },
  trustee: { operator: { enabled: true }, tenants: [{ name: 'acme' }] },
  gitops: { repoUrl: 'https://git.example.com/a.git', path: 'out' },
});
const objectsIn = (format: Parameters<typeof filesOf>[0]): any[] => documentsIn(filesOf(format, plan), /\.yaml$/);

function monitoringIn(objects: any[]): unknown[] {
  const dashboards = objects.filter(({ metadata }) => metadata?.labels?.grafana_dashboard);
  const specs = Object.fromEntries(monitorsIn(objects).map(({ metadata, spec }) => [metadata.name, spec]));
  return [specs, rulesIn(objects), dashboards.map(({ data }) => data)];
}

test.each(['kustomize', 'argocd', 'flux', 'olm'] as const)('%s has every monitor, alert and dashboard', (format) => {
  const objects = objectsIn(format);
  expect(monitorsIn(objects)).toHaveLength(9);
  expect(monitoringIn(objects)).toEqual(monitoringIn(plan.objects.map(({ manifest }) => manifest)));
});

test('the alert finds the pods of each operator under the name that OLM gives its Deployment', () => {
  const objects = objectsIn('olm');
  const { expr } = rulesIn(objects).find(({ alert }) => alert === 'KuadrantOperatorDown');
  const patterns = [...expr.matchAll(/pod=~"(.*?)"/g)].map(([, pattern]) => new RegExp(`^${pattern}$`));
  const { deployments } = objects.find(({ kind }) => kind === 'ClusterServiceVersion').spec.install.spec;
  const matches = deployments.map(
    ({ name }: any) => patterns.filter((it) => it.test(`${name}-7d9f8c6b5-x2x4z`)).length,
  );
  expect(matches).toEqual(Array(6).fill(1));
});
