/** An app whose own copy of this package is the first release, under this command. */
import { App } from 'cdk8s';
import { Authorino, buildPlans, KuadrantStack } from '../../src';
import { upgradeMarks } from '../../src/cli/app/first-release';
import { files } from '../../src/testing';
import { marksOf } from '../../src/tree/marks';

const pick = (value: any, keys: string) =>
  Object.fromEntries(keys.split(' ').flatMap((key) => (key in value ? [[key, value[key]]] : [])));

/** Leaves of an app's marks only what that release writes, in its spelling. */
function asFirstRelease(app: App): App {
  for (const construct of app.node.findAll().filter(marksOf)) {
    const marks: any = marksOf(construct);
    const { component, templates } = marks;
    delete marks.formatVersion;
    if (component) {
      const traits =
        'images operands health foreignFields requires detectsAtStart crds olmPackage reselected signingKeys';
      marks.component = pick(component, `id name version namespace tenant options ${traits}`);
    }
    if (!templates) continue;
    marks.templates = () =>
      templates().map((template: any) => ({
        ...pick(template, 'name component instance chart enabled parts'),
        perTenant: template.perTenant && pick(template.perTenant, 'schema defaults'),
        reading: template.usage,
      }));
  }
  return app;
}

const crds = { enabled: false };
const direct = { enabled: true, mode: 'direct' } as const;

test.each([
  [
    'everything',
    { crds, mcpGateway: { enabled: true }, trustee: { operator: { enabled: true }, tenants: [{ name: 't' }] } },
  ],
  [
    'direct mode',
    { crds, namespace: 'edge', kuadrantOperator: { enabled: false }, authorino: direct, limitador: direct },
  ],
])('its components declare all that ours do, and give the same charts: %s', (_name, options) => {
  const appOf = () => {
    const app = new App();
    new Authorino(new KuadrantStack(app, 'k', options), 'second', { namespace: 'other', mode: 'direct' });
    return app;
  };
  const [ours, theirs] = [appOf(), asFirstRelease(appOf())];
  upgradeMarks(theirs);
  expect(buildPlans(theirs)[0]!.components).toEqual(buildPlans(ours)[0]!.components);
  expect(files(theirs, { format: 'helm' })).toEqual(files(ours, { format: 'helm' }));
});

test('the copies share the three slots that it uses, and no other', () => {
  const names = Object.getOwnPropertySymbols(globalThis).map((symbol) => Symbol.keyFor(symbol) ?? '');
  // The third, capture, is set only while the command runs an app.
  expect(names.filter((name) => name.startsWith('cdk8s-umbrella.')).sort()).toEqual([
    'cdk8s-umbrella.expr',
    'cdk8s-umbrella.tokens',
  ]);
});
