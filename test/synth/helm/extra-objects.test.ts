import { join } from 'node:path';
import { Phase } from '../../../src';
import { phaseSlug } from '../../../src/core/phase';
import { describeWith } from '../../support/needs';
import { manifestsOf, planOf } from '../../support/stack';
import { AWKWARD, chartsOf, comparable, filesOf, NAMESPACE, SLOW, template, tryTemplate } from './support';

const NO_CRDS = { crds: { enabled: false } };
const object = (apiVersion: string, kind: string, name: string, annotations?: object, body?: object): any => ({
  apiVersion,
  kind,
  metadata: { name, annotations, ...(kind !== 'Namespace' && { namespace: NAMESPACE }) },
  ...body,
});
const data = Object.fromEntries([...AWKWARD, 'a\u2028b\x85'].map((text, index) => [`key${index}`, text]));
const extraObjects = [
  object('v1', 'Namespace', 'extra-shop'),
  object('v1', 'Secret', 'extra-pull', undefined, { type: 'kubernetes.io/dockerconfigjson' }),
  object('v1', 'ConfigMap', 'extra-text', undefined, { data }),
  object('v1', 'ConfigMap', 'extra-late', { 'cdk8s-umbrella/phase': 'Kuadrant', 'cdk8s-umbrella/keep': 'true' }),
  object('v1', 'PersistentVolumeClaim', 'extra-kept', { 'argocd.argoproj.io/sync-options': 'Replace=true,Prune=true' }),
  object('v1', 'PersistentVolumeClaim', 'extra-cache', { 'cdk8s-umbrella/keep': 'false' }),
  object('example.com/v1', 'Widget', 'extra-widget', undefined, { spec: { size: 123_456_789, on: false, none: {} } }),
];
const extraIn = (objects: readonly any[]) => objects.filter(({ metadata }) => metadata.name.startsWith('extra-'));

describeWith(['helm', 'helm3'], 'extraObjects as a value', () => {
  const expected = comparable(extraIn(manifestsOf({ ...NO_CRDS, extraObjects })));
  const both = (helm: string, folder: string, values: object) =>
    Promise.all(['kuadrant', 'kuadrant-instance'].map((chart) => template(helm, join(folder, chart), values)));

  test(
    "gives what synthesis gives, each in one chart, and replaces the stack's own list",
    async () => {
      const folder = chartsOf({ ...NO_CRDS, extraObjects: [object('v1', 'Secret', 'extra-own')] });
      const [[first, second], unset] = await Promise.all([
        both('helm', folder, { extraObjects }),
        both('helm3', folder, {}),
      ]);
      expect(comparable(extraIn([...first!, ...second!]))).toEqual(expected);
      const names = (objects: any[]) => extraIn(objects).map(({ metadata }) => metadata.name);
      expect([names(first!), ...unset.map(names)]).toEqual([['extra-shop', 'extra-pull'], [], ['extra-own']]);

      const refused = await tryTemplate('helm', join(folder, 'kuadrant'), { extraObjects: [{ kind: 'Secret' }] });
      expect(refused.stderr).toContain('apiVersion');
    },
    SLOW,
  );

  test(
    'goes to the chart of its phase',
    async () => {
      const folder = chartsOf({ ...NO_CRDS, helm: { layout: 'phases' } });
      const planned = planOf({ ...NO_CRDS, extraObjects }).objects;
      for (const phase of [Phase.CONFIG, Phase.KUADRANT, Phase.POLICIES]) {
        const rendered = await template('helm3', join(folder, `kuadrant-${phaseSlug(phase)}`), { extraObjects });
        const wanted = planned.filter((each) => each.phase === phase).map(({ manifest }) => manifest);
        expect(comparable(extraIn(rendered))).toEqual(comparable(extraIn(wanted)));
      }
    },
    SLOW,
  );
});

test("an entry in a tenant's namespace is refused, since the chart is installed before that exists", () => {
  const entry = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', namespace: 'acme' } };
  const stack = { ...NO_CRDS, extraObjects: [entry], trustee: { tenants: [{ name: 'acme' }] } };
  expect(() => filesOf(stack)).toThrow(/belongs to the tenant acme[^]*`include`/);
});
