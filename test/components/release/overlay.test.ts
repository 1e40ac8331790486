import { checkPlan } from '../../../src/checks';
import { labelSelector, mapSelector, matches } from '../../../src/core/selector';
import { describeWith } from '../../support/needs';
import { errorsOf, find, manifestsOf, planOf } from '../../support/stack';
import { changedRelease, containerOf, label, objectOf, releaseOf, upstreamRelease } from './support';

const DNS = 'dns-operator-controller-manager';

describeWith(['upstream'], "the stack's labels and options on a changed release", () => {
  const theirs = changedRelease();
  const release = releaseOf(theirs);
  const plan = planOf({ release, networkPolicies: true });
  const ours: any[] = plan.objects.map(({ manifest }) => manifest);

  test.each<[string, string, (spec: any) => unknown]>([
    ['NetworkPolicy', 'hook', (spec) => spec.podSelector],
    ['NetworkPolicy', 'hook', (spec) => spec.ingress[0].from[0].podSelector],
    ['ServiceMonitor', 'hook', (spec) => spec.selector],
    ['PodMonitor', 'cache', (spec) => spec.selector],
    ['Service', 'hook', (spec) => spec.selector],
    ['Deployment', 'hook', (spec) => spec.selector],
    ['Deployment', 'hook', (spec) => spec.template.spec.topologySpreadConstraints[0].labelSelector],
    [
      'Deployment',
      'hook',
      (spec) =>
        spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector,
    ],
  ])('a selector of %s %s selects what it selected (%#)', (kind, name, pick) => {
    const selected = (all: any[]): string[] => {
      const selector = (kind === 'Service' ? mapSelector : labelSelector)(pick(find(all, kind, name).spec))!;
      return all
        .filter((each) => each.kind === (kind === 'ServiceMonitor' ? 'Service' : 'Deployment'))
        .filter((each) => matches(selector, (each.spec.template ?? each).metadata.labels ?? {}))
        .map(({ metadata }) => metadata.name)
        .sort();
    };
    expect(selected(theirs)).not.toEqual([]);
    expect(selected(ours)).toEqual(selected(theirs));
  });

  test('the checks find no error', () => {
    expect(checkPlan(plan).filter(({ severity }) => severity === 'error')).toEqual([]);
  });

  test('a selector that a needed label would change is refused, and one on other labels is not', () => {
    const withPolicy = (key: string) => {
      const podSelector = { matchExpressions: [{ key, operator: 'DoesNotExist' }] };
      const policy = objectOf('networking.k8s.io/v1', 'NetworkPolicy', 'unnamed', { podSelector });
      return { release: releaseOf([...upstreamRelease('1.5.2'), policy]) };
    };
    expect(errorsOf(withPolicy('app.kubernetes.io/name'))[0]!.message).toMatch(/unnamed.* would lose Deployment/);
    expect(find(manifestsOf(withPolicy('tier')), 'NetworkPolicy', 'unnamed')).toBeDefined();
  });

  test("our monitor is refused where its Service must keep upstream's name", () => {
    const objects = upstreamRelease('1.5.2');
    const matchLabels = label('name', 'service');
    find(objects, 'Service', 'kuadrant-operator-metrics').metadata.labels = matchLabels;
    objects.push(objectOf('monitoring.coreos.com/v1', 'ServiceMonitor', 'theirs', { selector: { matchLabels } }));
    const options = { release: releaseOf(objects), monitoring: { enabled: true } };
    expect(errorsOf(options)).toMatchObject([{ field: 'kuadrantOperator.serviceMonitor' }]);
    const manifests = manifestsOf({ ...options, kuadrantOperator: { serviceMonitor: { enabled: false } } });
    expect(find(manifests, 'Service', 'kuadrant-operator-metrics').metadata.labels).toMatchObject(matchLabels);
  });

  test("scheduling is added to the release's, and an option replaces its flag", () => {
    const scheduling = { nodeSelector: { pool: 'a' }, tolerations: [{ key: 'ours' }, { key: 'theirs' }] };
    const { objects, warnings } = planOf({ release, scheduling, dnsOperator: { providers: ['aws'] } });
    const dns = find(
      objects.map(({ manifest }) => manifest),
      'Deployment',
      DNS,
    );
    expect(dns.spec.template.spec.nodeSelector).toEqual({ 'kubernetes.io/os': 'linux', pool: 'a' });
    expect(dns.spec.template.spec.tolerations).toEqual(scheduling.tolerations);
    expect(containerOf(dns).args.slice(2)).toEqual(['--group=a', '--provider=aws']);
    expect(containerOf(find(ours, 'Deployment', DNS)).args).toEqual(containerOf(find(theirs, 'Deployment', DNS)).args);
    expect(warnings.filter(({ message }) => message.includes('replaces'))).toEqual([]);
  });

  test("what replaces the release's scheduling is warned of", () => {
    const dnsOperator = { nodeSelector: { 'kubernetes.io/os': 'other' }, tolerations: [{ key: 'ours' }] };
    const { objects, warnings } = planOf({ release, highAvailability: true, dnsOperator });
    const pod = find(
      objects.map(({ manifest }) => manifest),
      'Deployment',
      DNS,
    ).spec.template.spec;
    expect(pod.tolerations).toEqual([{ key: 'theirs' }, { key: 'ours' }]);
    expect(pod.topologySpreadConstraints).toMatchObject([{ maxSkew: 1 }, { maxSkew: 1 }]);
    expect(
      warnings
        .filter(({ message }) => message.includes('replaces'))
        .map(({ field }) => field)
        .sort(),
    ).toEqual(['dnsOperator.nodeSelector', 'dnsOperator.topologySpreadConstraints']);
  });
});
