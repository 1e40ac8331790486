import { Duration } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { AuthPolicy, HttpRoute, RateLimitPolicy, TokenRateLimitPolicy } from '../../src/policies';
import { chartIn, named, specOf, stackIn } from './support';

const targetRef = HttpRoute.fromName('toys');
const keyLabels = { app: 'toys' };
const issuerUrl = 'https://id.example.com';

test('apiKey gives its keys exactly the labels that it selects, the one that Authorino watches included', () => {
  const stack = stackIn('kuadrant');
  const key = new kplus.Secret(stack, 'key');
  const { apiKey } = specOf(AuthPolicy.apiKey(stack, 'auth', { targetRef, keyLabels, keys: [key] })).rules
    .authentication['api-key'];
  const labels = { app: 'toys', 'authorino.kuadrant.io/managed-by': 'authorino' };
  expect(apiKey).toEqual({ selector: { matchLabels: labels } });
  expect(key.metadata.toJson().labels).toEqual(labels);
});

test("a key outside Kuadrant's namespace needs allNamespaces", () => {
  const stack = stackIn('kuadrant');
  const props = { targetRef, keyLabels, keys: [new kplus.Secret(stack, 'key', named('key', 'shop'))] };
  expect(() => AuthPolicy.apiKey(stack, 'auth', props)).toThrow(
    /keys\[0\]: Secret key is in the namespace shop[^]*in kuadrant/,
  );
  const policy = AuthPolicy.apiKey(stack, 'auth', { ...props, allNamespaces: true });
  expect(specOf(policy).rules.authentication['api-key'].apiKey.allNamespaces).toBe(true);
});

test.each([
  ['1h30m', '1h30m'],
  [Duration.seconds(90), '1m30s'],
  [Duration.days(7), '168h'],
])('perUser spells a window as Kuadrant takes it (%#)', (given, window) => {
  for (const kind of [RateLimitPolicy, TokenRateLimitPolicy]) {
    expect(specOf(kind.perUser(chartIn(), 'limit', { targetRef, limit: 5, window: given })).limits).toEqual({
      'per-user': { rates: [{ limit: 5, window }], counters: [{ expression: 'auth.identity.userid' }] },
    });
  }
});

test.each<[string, (scope: any, id: string, props: any) => unknown, object]>([
  ['keyLabels: this prop is missing', AuthPolicy.apiKey, {}],
  ['keyLabels: with no label', AuthPolicy.apiKey, { keyLabels: {} }],
  ['keyLabels: with no label', AuthPolicy.apiKey, { keyLabels: { app: undefined } }],
  ['keyLabels: with no label', AuthPolicy.apiKey, { keyLabels: { 'authorino.kuadrant.io/managed-by': 'authorino' } }],
  [
    'keys[0]: Secret a cannot be labelled',
    AuthPolicy.apiKey,
    { keyLabels, keys: [kplus.Secret.fromSecretName(chartIn(), 'a', 'a')] },
  ],
  ['keyLabels.tier: this label has no value', AuthPolicy.apiKey, { keyLabels: { app: 'toys', tier: undefined } }],
  ['issuerUrl: "" would match no token', AuthPolicy.jwt, { issuerUrl: '', jwksUrl: issuerUrl }],
  ['userClaim: "" would match no token', AuthPolicy.jwt, { issuerUrl, userClaim: '' }],
  ['subjects[0]: a subject needs a kind', AuthPolicy.kubernetesToken, { audiences: ['a'], subjects: ['alice'] }],
  [
    'subjects[0]: a subject needs a kind',
    AuthPolicy.kubernetesToken,
    { audiences: ['a'], subjects: [{ kind: 'User' }] },
  ],
  ['audience: there is no such prop', AuthPolicy.jwt, { issuerUrl, audience: 'toys' }],
  ['audiences: this must be a list', AuthPolicy.jwt, { issuerUrl, audiences: 'toys' }],
  ['audiences: this must be a list', AuthPolicy.jwt, { issuerUrl, audiences: [] }],
  ['issuerUrl: "id.example.com" is not a URL', AuthPolicy.jwt, { issuerUrl: 'id.example.com' }],
  ['jwksUrl: "" is not a URL', AuthPolicy.jwt, { issuerUrl, jwksUrl: '' }],
  ['subjects: with no subject', AuthPolicy.kubernetesToken, { audiences: ['a'], subjects: [] }],
  [
    'subjects[0]: Role a is not a subject',
    AuthPolicy.kubernetesToken,
    { audiences: ['a'], subjects: [{ kind: 'Role', name: 'a' }] },
  ],
  [
    'subjects[0]: ServiceAccount chart-a has no namespace',
    AuthPolicy.kubernetesToken,
    { audiences: ['a'], subjects: [new kplus.ServiceAccount(chartIn(), 'a')] },
  ],
  ['user: Kuadrant cannot pass', RateLimitPolicy.perUser, { limit: 1, window: '1s', user: 'request.headers["a"]' }],
  ['user: Kuadrant cannot pass', RateLimitPolicy.perUser, { limit: 1, window: '1s', user: 'request.host\n' }],
  ['limit: 1.5 is not a count', RateLimitPolicy.perUser, { limit: 1.5, window: '1s' }],
  ['limit: -1 is not a count', RateLimitPolicy.perUser, { limit: -1, window: '1s' }],
  ['window: "1d" is not a window', RateLimitPolicy.perUser, { limit: 1, window: '1d' }],
  ['window: "0s" is not a window', RateLimitPolicy.perUser, { limit: 1, window: '0s' }],
  ['window: "500ms" is not a window', RateLimitPolicy.perUser, { limit: 1, window: '500ms' }],
  ['window: "500ms" is not a window', RateLimitPolicy.perUser, { limit: 1, window: Duration.millis(500) }],
])('refuses with: %s', (message, factory, props) => {
  expect(() => factory(chartIn('shop'), 'policy', { targetRef, ...props })).toThrow(`shop/policy: ${message}`);
});

describe('perUser guards its counter', () => {
  const rate = { limit: 1, window: '1s' };
  const conditionsOf = (policy: RateLimitPolicy) =>
    specOf(policy).limits['per-user'].when?.map(({ predicate }: any) => predicate);

  test.each([
    ["request.headers['x-org'] + request.headers.user", ["'x-org' in request.headers", "'user' in request.headers"]],
    ["'a' in request.headers ? request.headers['a'] : 'anonymous'", undefined],
    ['string(request.headers.size())', undefined],
  ])('for %s', (user, conditions) => {
    expect(conditionsOf(RateLimitPolicy.perUser(chartIn(), 'limit', { targetRef, ...rate, user }))).toEqual(conditions);
  });

  test('for the user id, only on the target of an AuthPolicy, whichever is made first', () => {
    const chart = chartIn();
    const before = RateLimitPolicy.perUser(chart, 'before', { targetRef, ...rate });
    AuthPolicy.apiKey(chart, 'auth', { targetRef, keyLabels });
    const after = RateLimitPolicy.perUser(chart, 'after', { targetRef, ...rate });
    const elsewhere = RateLimitPolicy.perUser(chart, 'elsewhere', { targetRef: HttpRoute.fromName('other'), ...rate });
    const guard = [expect.stringContaining('has(auth.identity.userid)')];
    expect([before, after, elsewhere].map(conditionsOf)).toEqual([guard, guard, undefined]);
  });
});
