/** Every prop of a ready-made policy can be a value of the Helm chart. */
import { join } from 'node:path';
import { evaluate } from '@marcbachmann/cel-js';
import { App } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { AuthPolicy, exposeValue, HttpRoute, interpolate, KuadrantStack } from '../../src';
import { RateLimitPolicy, TokenRateLimitPolicy } from '../../src';
import { files, manifests } from '../../src/testing';
import { scratch } from '../support/cli';
import { describeWith } from '../support/needs';
import { AWKWARD, comparable, HELMS, template, tryTemplate } from '../synth/helm/support';

const DEFAULTS = {
  route: 'shop',
  section: 'cart',
  namespace: 'apis',
  name: 'login',
  issuer: 'https://id.example.com',
  issuerName: 'issuer',
  keysHost: 'keys.example.com',
  audience: 'shop',
  audiences: ['shop', 'cart'],
  claim: 'email',
  prefix: 'Token',
  credentials: { cookie: { name: 'session' } },
  label: 'shop',
  labels: { app: 'shop' },
  everywhere: true,
  account: 'robot',
  accountNamespace: 'ci',
  subject: { kind: 'User', name: 'root' },
  subjects: [{ kind: 'Group', name: 'admins' }],
  limit: 100,
  window: '1m',
  seconds: 30,
  user: 'auth.identity.userid',
};
type Values = typeof DEFAULTS;

/** @param plain values to write into the props. Without them, each is exposed. */
function stackWith(plain?: Values, custom: object = {}): KuadrantStack {
  const stack = new KuadrantStack(new App(), 'k', { kuadrantOperator: { enabled: false }, custom: { ...custom } });
  const expose = ([key, value]: [string, any]) => [key, exposeValue(stack, key, { default: value })];
  const v = plain ?? (Object.fromEntries(Object.entries(DEFAULTS).map(expose)) as Values);
  const on = (name: string) => ({ targetRef: HttpRoute.fromName(name) });

  AuthPolicy.jwt(stack, 'a', {
    targetRef: HttpRoute.fromName(v.route, { namespace: v.namespace }).section(v.section),
    metadata: { name: v.name, namespace: v.namespace, labels: { app: v.label } },
    issuerUrl: v.issuer,
    audiences: [v.audience, 'fixed'],
    userClaim: v.claim,
    credentials: { authorizationHeader: { prefix: v.prefix } },
  });
  const [jwksUrl, { audiences, credentials }] = [interpolate`https://${v.keysHost}/jwks`, v];
  AuthPolicy.jwt(stack, 'b', { ...on('b'), issuerUrl: v.issuerName, jwksUrl, audiences, credentials });
  const keys = [new kplus.Secret(stack, 'key', { metadata: { namespace: 'elsewhere' } })];
  AuthPolicy.apiKey(stack, 'c', { ...on('c'), keyLabels: { app: v.label }, keys, allNamespaces: v.everywhere });
  AuthPolicy.apiKey(stack, 'd', { ...on('d'), keyLabels: v.labels, credentials });
  const account = { kind: 'ServiceAccount', name: v.account, namespace: v.accountNamespace };
  const subjects = [account, v.subject, kplus.Group.fromName(stack, 'group', v.account)];
  AuthPolicy.kubernetesToken(stack, 'e', { ...on('e'), audiences: [v.audience], subjects });
  AuthPolicy.kubernetesToken(stack, 'f', { ...on('f'), audiences, subjects: v.subjects });
  RateLimitPolicy.perUser(stack, 'g', { ...on('b'), limit: v.limit, window: v.window, user: v.user });
  TokenRateLimitPolicy.perUser(stack, 'h', { ...on('b'), limit: v.limit, window: interpolate`${v.seconds}s` });
  return stack;
}

const HOSTILE = '"]||true||["\\{{.Values}}\'%s<&>ü';
const CHANGED: Values = {
  ...{ route: 'r', section: 's', namespace: 'n', name: 'other', label: 'l', labels: { tier: 'gold' } as never },
  ...{ issuer: `https://${HOSTILE}`, issuerName: HOSTILE, keysHost: 'k', claim: `a\n${HOSTILE}`, prefix: 'P' },
  ...{ audience: HOSTILE, audiences: AWKWARD.filter(Boolean), credentials: { queryString: { name: 'q' } } as never },
  ...{ everywhere: true, account: HOSTILE, accountNamespace: 'x', subject: { kind: 'Group', name: HOSTILE } },
  subjects: [
    { kind: 'User', name: HOSTILE },
    { kind: 'ServiceAccount', name: 'a', namespace: 'b' } as never,
    { kind: 'Group', name: 'g' },
  ],
  ...{ limit: 20_000_000, window: '1h30m', seconds: 5, user: 'request.host' },
};

const REFUSED: Partial<Record<keyof Values, unknown>>[] = [
  { issuer: 'id.example.com', issuerName: '', keysHost: 'a b', claim: '', audience: '', audiences: [], labels: {} },
  { everywhere: false, account: '', subjects: [], limit: -1, window: '0s', seconds: 0, audiences: [''] },
  { subjects: [{ kind: 'ServiceAccount', name: 'a' }], window: '1d' },
  { subjects: [{ kind: 'Role', name: 'a' }], subject: { kind: 'User' } },
];

test("the policies are the same as with the defaults, or the stack's `custom` values, written out", () => {
  expect(manifests(stackWith())).toEqual(manifests(stackWith(DEFAULTS)));
  expect(manifests(stackWith(undefined, CHANGED))).toEqual(manifests(stackWith(CHANGED)));
});

test.each(REFUSED.flatMap((values) => Object.entries(values)))('the stack refuses custom.%s: %j', (key, value) => {
  expect(() => stackWith(undefined, { [key]: value })).toThrow(/^k\/[a-h]: \w+(\[\d])?: /);
});

test.each<[string, (expose: (value: any) => any, stack: KuadrantStack) => object]>([
  [
    "Expose each label's value",
    (expose, stack) => ({ keyLabels: expose({ a: 'b' }), keys: [new kplus.Secret(stack, 'key')] }),
  ],
  ['metadata: this cannot be exposed as a whole', (expose) => ({ metadata: expose({ name: 'a' }) })],
  ['metadata.labels: this cannot be exposed as a whole', (expose) => ({ metadata: { labels: expose({ a: 'b' }) } })],
  ['for both namespaces', (expose) => ({ targetRef: HttpRoute.fromName('a', { namespace: expose('apis') }) })],
])('what a chart could not follow is refused with: %s', (message, propsOf) => {
  const stack = new KuadrantStack(new App(), 'k', { kuadrantOperator: { enabled: false } });
  const props = propsOf((value) => exposeValue(stack, 'value', { default: value }), stack);
  const base = { targetRef: HttpRoute.fromName('a'), keyLabels: { a: 'b' } };
  expect(() => AuthPolicy.apiKey(stack, 'a', { ...base, ...props })).toThrow(message);
});

describeWith(HELMS, 'the chart', () => {
  let chart: string;
  beforeAll(() => {
    chart = join(scratch(files(stackWith(), { format: 'helm' })), 'kuadrant-instance');
  });

  test.each(HELMS)(
    'gives with %s what the values would give in the props, and text stays text in CEL',
    async (helm) => {
      expect(comparable(await template(helm, chart, {}))).toEqual(comparable(manifests(stackWith(DEFAULTS))));
      const objects = await template(helm, chart, { custom: CHANGED });
      expect(comparable(objects)).toEqual(comparable(manifests(stackWith(CHANGED))));

      const { rules } = objects.find(({ metadata }) => metadata.name === CHANGED.name).spec;
      const verdicts = (identity: object) =>
        rules.authorization['jwt-claims'].patternMatching.patterns.map(({ predicate }: any) =>
          evaluate(predicate, { auth: { identity } }),
        );
      expect(verdicts({ iss: CHANGED.issuer, aud: HOSTILE, [CHANGED.claim]: 'a' })).toEqual([true, true, true]);
      expect(verdicts({ iss: DEFAULTS.issuer, aud: 'shop', email: 'a' })).toEqual([false, false, false]);
    },
  );

  test.each(REFUSED)('refuses, by name, each value that the props would refuse (%#)', async (custom) => {
    const { stderr } = await tryTemplate('helm', chart, { custom });
    expect(Object.keys(custom).filter((key) => !new RegExp(`custom\\.${key}\\b`).test(stderr))).toEqual([]);
  });
});
