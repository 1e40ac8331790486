import { App, Chart } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import fc from 'fast-check';
import {
  Authorino,
  buildPlans,
  checkPlan,
  exposeValue,
  KuadrantOperator,
  KuadrantStack,
  type KuadrantStackProps,
  Limitador,
  McpGateway,
  TrusteeOperator,
  TrusteeTenant,
} from '../../src';
import { trusteeTenant } from '../../src/components/trustee/definition';
import { FORMATS } from '../../src/synth/formats';
import { render } from '../../src/synth/render';
import { scratch } from '../support/cli';
import { NO_KUADRANT } from './support';

const NO_CRDS = { crds: { enabled: false } };
const planned = (app: App): any[] => buildPlans(app)[0]!.objects.map(({ manifest }) => manifest);

afterEach(() => jest.restoreAllMocks());

describe('methods', () => {
  const gitops = { repoUrl: 'https://git.example.com/platform.git', path: 'prod' };
  const defaults = { secrets: [{ name: 'common', keys: ['k'] }], access: { groups: ['ops'] } };
  const names = Array.from({ length: 11 }, (_, index) => `t${index}`);

  function filesOf(format: keyof typeof FORMATS, props: KuadrantStackProps, build?: (stack: KuadrantStack) => void) {
    const app = new App();
    const stack = new KuadrantStack(app, 'stack', { ...NO_CRDS, gitops, ...props });
    build?.(stack);
    return Object.fromEntries(render({ apps: [app], plans: buildPlans(app) }, FORMATS[format], () => undefined));
  }

  test.each(['yaml', 'kustomize', 'helm', 'argocd', 'flux'] as const)('give what the options give: %s', (format) => {
    const tenants = names.map((name) => ({
      name,
      secrets: [...defaults.secrets, { name: `${name}-keys`, keys: ['a'] }],
      access: { serviceAccounts: [{ name: 'ci', namespace: 'build' }], groups: ['ops', name], users: ['ann'] },
    }));
    const built = filesOf(format, { trustee: { defaults, tenants: [{ name: 't0' }] } }, (stack) => {
      const outside = new Chart(new App(), 'outside', { namespace: 'build' });
      const account = new kplus.ServiceAccount(outside, 'ci', { metadata: { name: 'ci' } });
      for (const name of names) {
        const tenant = stack.tenants.get(name) ?? stack.addTenant({ name });
        tenant.addSecret({ secret: kplus.Secret.fromSecretName(outside, name, `${name}-keys`), keys: ['a'] });
        tenant.addAdministrator(account);
        tenant.addAdministrator({ kind: 'Group', name });
        tenant.addAdministrator(kplus.User.fromName(outside, `ann-${name}`, 'ann'));
      }
    });
    expect(built).toEqual(filesOf(format, { trustee: { defaults, tenants } }));
  });

  test('work on a tenant that the app constructs, and keep its patches', () => {
    const [byMethod, byProps] = [new App(), new App()];
    const secret = { name: 'keys', keys: ['a'] };
    const tenant = new TrusteeTenant(byMethod, 'acme', { name: 'acme' });
    const other = new TrusteeTenant(byProps, 'acme', { name: 'acme', secrets: [secret], access: { users: ['ann'] } });
    for (const each of [tenant, other]) each.object('Deployment').metadata.addLabel('team', 'a');
    tenant.addSecret(secret);
    tenant.addAdministrator({ kind: 'User', name: 'ann' });
    expect(planned(byMethod)).toEqual(planned(byProps));
  });

  test('refuse what the options refuse, and leave the stack as it was', () => {
    const after = filesOf('helm', {}, (stack) => {
      expect(() => stack.addTenant({ name: 'kube-system' })).toThrow(/tenants\[0\]\.name: .*system namespace/);
      expect(() => stack.addTenant({ name: 'A' })).toThrow(/name: "A" is invalid/);
      expect(() => stack.addTenant(undefined as never)).toThrow(/name: is required/);
      const tenant = stack.addTenant({ name: 'acme' });
      expect(() => stack.addTenant({ name: 'acme' })).toThrow(/as is an earlier tenant's/);
      expect(() => tenant.addSecret({ name: 'trustee-https-root', keys: ['tls.key'] })).toThrow(/itself relies on/);
      expect(() => tenant.addSecret({ name: 'a', key: 'b' } as never)).toThrow(/secrets\[0\]\.key: unknown key/);
      expect(() => tenant.addSecret(undefined as never)).toThrow(/nothing to add/);
      expect(() => tenant.addAdministrator('ann' as never)).toThrow(/must be a User, a Group or a ServiceAccount/);
      expect(() => tenant.addAdministrator({ kind: 'User' } as never)).toThrow(/nothing to add/);
      expect(() => stack.tenant('acne')).toThrow(/no tenant named acne/);
    });
    expect(after).toEqual(filesOf('helm', { trustee: { tenants: [{ name: 'acme' }] } }));
  });

  test('render no more in full for many tenants than for a few', () => {
    const renderings = (count: number): number => {
      const spy = jest.spyOn(trusteeTenant, 'render').mockClear();
      const stack = new KuadrantStack(new App(), 'stack', NO_KUADRANT);
      for (let index = 0; index < count; index++) {
        const tenant = stack.addTenant({ name: `t${index}` });
        tenant.addSecret({ name: `keys-${index}`, keys: ['a'] });
        tenant.addAdministrator({ kind: 'User', name: `user-${index}` });
      }
      return spy.mock.calls.length;
    };
    expect(renderings(100)).toBe(renderings(20));
  });
});

describe('the order of construction', () => {
  type Step = (app: App) => unknown;
  const chart = (app: App, id: string) => new Chart(app, id, { namespace: 'kuadrant-system' });

  test.each<[string, Step[]]>([
    [
      'beside a stack',
      [
        (app) => new KuadrantStack(app, 'stack', { networkPolicies: true, kuadrantOperator: NO_CRDS }),
        (app) => new Authorino(app, 'auth', { name: 'second', namespace: 'edge' }),
        (app) => new Authorino(app, 'direct', { name: 'third', mode: 'direct' }),
        (app) => new Limitador(chart(app, 'limits'), 'it', { name: 'second' }),
        (app) => new TrusteeOperator(app, 'operator', { namespace: 'keys' }),
        (app) => new TrusteeTenant(app, 'guest', { name: 'keys', mode: 'operator' }),
        (app) => new TrusteeTenant(app, 'acme', { name: 'acme' }),
      ],
    ],
    [
      "beside a stack's trustee-operator",
      [
        (app) =>
          new KuadrantStack(app, 'stack', {
            ...NO_KUADRANT,
            trustee: { operator: { enabled: true, multiTenant: true } },
          }),
        (app) => new TrusteeTenant(app, 'acme', { name: 'acme', mode: 'operator' }),
      ],
    ],
    [
      'with no stack',
      [
        (app) => new KuadrantOperator(chart(app, 'kuadrant'), 'it', NO_CRDS),
        (app) => new Authorino(app, 'auth', { ...NO_CRDS, networkPolicies: true, operator: { replicas: 2 } }),
        (app) => new Authorino(app, 'second', { ...NO_CRDS, name: 'second', namespace: 'edge' }),
        (app) => new Limitador(app, 'limits', NO_CRDS),
      ],
    ],
  ])('does not change the objects or the findings %s', (_name, steps) => {
    const build = (order: readonly Step[]): App => {
      const app = new App();
      for (const step of order) step(app);
      return app;
    };
    const outcome = (order: readonly Step[]) => {
      const plan = buildPlans(build(order))[0]!;
      const warnings = plan.warnings.map((each) => JSON.stringify(each)).sort();
      return JSON.stringify([plan.objects, plan.components.toSorted((a, b) => a.id.localeCompare(b.id)), warnings]);
    };
    const wanted = outcome(steps);
    fc.assert(
      fc.property(fc.shuffledSubarray(steps, { minLength: steps.length }), (order) => outcome(order) === wanted),
      { seed: 1, numRuns: 10, examples: [[steps.toReversed()]] },
    );
    const findings = checkPlan(buildPlans(build(steps.toReversed()))[0]!);
    expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  });

  test('a tenant that no operator comes to serve is refused at synthesis', () => {
    const app = new App({ outdir: scratch() });
    new TrusteeTenant(app, 'acme', { name: 'acme', mode: 'operator' });
    expect(() => buildPlans(app)).toThrow(/acme: mode: is operator, but/);
    expect(() => app.synth()).toThrow(/acme: mode: is operator, but/);
  });

  test('a patch to an object that the stack takes over is not lost in silence', () => {
    const app = new App();
    new Authorino(app, 'auth', { name: 'second' }).object('Deployment').metadata.addLabel('a', 'b');
    expect(() => new KuadrantStack(app, 'stack')).toThrow(/uses its Deployment authorino-operator/);
  });

  test('a value that is exposed before the stack says that the stack does not set it', () => {
    const app = new App();
    exposeValue(app, 'replicas', { default: 1 });
    new KuadrantStack(app, 'stack', { ...NO_KUADRANT, custom: { replicas: 2 } });
    expect(buildPlans(app)[0]!.warnings).toMatchObject([
      { field: 'custom.replicas', remedy: 'Call exposeValue after constructing the stack.' },
    ]);
  });
});

describe.each<[string, (app: App) => unknown]>([
  ['our synthesizer', buildPlans],
  ['a stock App', (app) => app.synth()],
])('a removed component, under %s,', (_name, synth) => {
  test.each([
    ['dns-operator', /stack\/dns-operator was removed.*Set dnsOperator.enabled to false/],
    ['trustee.acme', /trustee.acme was removed.*Leave it out of trustee.tenants/],
    ['extras', /stack\/extras\/mcp was removed.*Do not construct it/],
  ])('fails the run in a stack: %s', (id, message) => {
    const app = new App({ outdir: scratch() });
    const stack = new KuadrantStack(app, 'stack', { ...NO_CRDS, trustee: { tenants: [{ name: 'acme' }] } });
    new McpGateway(new Construct(stack, 'extras'), 'mcp');
    expect(stack.node.tryRemoveChild(id)).toBe(true);
    expect(() => synth(app)).toThrow(message);
  });

  test('takes its objects along from a chart, and another can take its place', () => {
    const [app, fresh] = [new App({ outdir: scratch() }), new App()];
    new Limitador(app, 'old', NO_CRDS);
    app.node.tryRemoveChild('old');
    for (const each of [app, fresh]) new Limitador(each, 'new', { ...NO_CRDS, name: 'new' });
    synth(app);
    expect(planned(app)).toEqual(planned(fresh));
  });

  test('fails the run when another needs the operator that it brought', () => {
    const app = new App({ outdir: scratch() });
    for (const name of ['first', 'second']) new Limitador(app, name, { ...NO_CRDS, name });
    app.node.tryRemoveChild('first');
    expect(() => synth(app)).toThrow(/needs the operator or the CRDs that first brought/);
  });
});
