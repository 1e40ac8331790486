// The CEL that the ready-made policies write, run on identities as Authorino resolves them.
import { evaluate } from '@marcbachmann/cel-js';
import * as kplus from 'cdk8s-plus-28';
import fc from 'fast-check';
import { AuthPolicy, HttpRoute } from '../../src/policies';
import { chartIn, named, specOf } from './support';

const targetRef = HttpRoute.fromName('toys');
const iss = 'https://id.example.com';

/** The user id that a rate limit would count by, or undefined when the caller is refused. */
function decide(policy: AuthPolicy, identity: object): unknown {
  const { authorization = {}, response } = specOf(policy).rules;
  const run = (expression: string) => evaluate(expression, { auth: { identity } });
  const patterns = Object.values<any>(authorization).flatMap((rule) => rule.patternMatching.patterns);
  if (!patterns.every(({ predicate }) => run(predicate))) return undefined;
  return run(response.success.filters.identity.json.properties.userid.expression);
}

test.each([
  [{ 'secret.kuadrant.io/user-id': 'alice' }, 'alice'],
  [{ other: 'note' }, 'kuadrant/key-1'],
  [undefined, 'kuadrant/key-1'],
])('an API key with the annotations %j counts as %s', (annotations, user) => {
  const policy = AuthPolicy.apiKey(chartIn(), 'auth', { targetRef, keyLabels: { app: 'toys' } });
  expect(
    decide(policy, { metadata: { name: 'key-1', namespace: 'kuadrant', ...(annotations && { annotations }) } }),
  ).toBe(user);
});

test.each([
  [{ iss, sub: 'alice', aud: 'toys' }, 'alice'],
  [{ iss, sub: 'alice', aud: ['other', 'toys'] }, 'alice'],
  [{ iss, sub: 'alice', aud: 'toystore' }, undefined],
  [{ iss, sub: 'alice', aud: ['other'] }, undefined],
  [{ iss, sub: 'alice' }, undefined],
  [{ iss, aud: 'toys' }, undefined],
  [{ iss: 'https://other.example.com', sub: 'alice', aud: 'toys' }, undefined],
  [{ sub: 'alice', aud: 'toys' }, undefined],
])('a JWT with the claims %j counts as %s', (claims, user) => {
  expect(decide(AuthPolicy.jwt(chartIn(), 'auth', { targetRef, issuerUrl: iss, audiences: ['toys'] }), claims)).toBe(
    user,
  );
});

test('with jwksUrl the keys come from there, and the issuer is still checked', () => {
  const policy = AuthPolicy.jwt(chartIn(), 'auth', { targetRef, issuerUrl: 'toys-idp', jwksUrl: `${iss}/keys` });
  expect(specOf(policy).rules.authentication).toEqual({ jwt: { jwt: { jwksUrl: `${iss}/keys` } } });
  expect([decide(policy, { iss: 'toys-idp', sub: 'a' }), decide(policy, { iss, sub: 'a' })]).toEqual(['a', undefined]);
});

test('an audience or a claim name stays text, whatever is in it', () => {
  const text = fc.string({ unit: fc.constantFrom(...`a"'\\\n\t{}|&) é😀\u0001`), minLength: 1 });
  const property = fc.property(text, text, (aud, userClaim) => {
    const policy = AuthPolicy.jwt(chartIn(), 'auth', { targetRef, issuerUrl: iss, audiences: [aud], userClaim });
    expect(decide(policy, { iss, aud, [userClaim]: 'alice' })).toBe('alice');
    expect(decide(policy, { iss, aud: `${aud}x`, [userClaim]: 'alice' })).toBeUndefined();
  });
  fc.assert(property, { seed: 11 });
});

test.each([
  [{ username: 'system:serviceaccount:shop:billing' }, true],
  [{ username: 'system:serviceaccount:other:billing', groups: ['guests'] }, false],
  [{ username: 'system:serviceaccount:ci:runner' }, true],
  [{ username: 'alice' }, true],
  [{ username: 'bob', groups: ['guests', 'admins'] }, true],
  [{ username: 'admins' }, false],
])('the cluster user %j is let in: %s', (user, allowed) => {
  const chart = chartIn('shop');
  const subjects = [
    new kplus.ServiceAccount(chart, 'billing', named('billing')),
    kplus.ServiceAccount.fromServiceAccountName(chart, 'runner', 'runner', { namespaceName: 'ci' }),
    kplus.Group.fromName(chart, 'admins', 'admins'),
    { kind: 'User', name: 'alice' },
  ];
  const policy = AuthPolicy.kubernetesToken(chart, 'auth', { targetRef, subjects, audiences: ['toys'] });
  expect(decide(policy, { user })).toBe(allowed ? user.username : undefined);
});
