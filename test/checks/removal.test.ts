import fc from 'fast-check';
import { questionText, removalWarnings, reviewRemoval, type StackObject } from '../../src/checks/removal';
import { identityOf, type Manifest } from '../../src/core/manifest';
import { loadPlans } from '../../src/cli/source';
import { scratch } from '../support/cli';

const GATEWAY_API = 'gateway.networking.k8s.io';
const object = (apiVersion: string, kind: string, name: string, spec?: object): Manifest => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'shop' },
  spec,
});
const gateway = (name: string, ...listeners: string[]) =>
  object(`${GATEWAY_API}/v1`, 'Gateway', name, {
    listeners: listeners.map((each) => ({ name: each, hostname: `${each}.example.com` })),
  });
const route = (name: string, parent = 'edge', sectionName?: string) =>
  object(`${GATEWAY_API}/v1`, 'HTTPRoute', name, {
    hostnames: [`${name}.example.com`, ...(sectionName ? [`${sectionName}.example.com`] : [])],
    parentRefs: [{ name: parent, sectionName }],
    rules: [{ name: 'read' }, { name: 'write' }],
  });
/** @param target such as `Gateway edge`, and then a section. */
const policy = (kind: string, name: string, target: string) => {
  const [targetKind, targetName, sectionName] = target.split(' ');
  const targetRef = { group: GATEWAY_API, kind: targetKind, name: targetName, sectionName };
  return object('kuadrant.io/v1', kind, name, { targetRef });
};
const auth = (name: string, target: string) => policy('AuthPolicy', name, target);

const own = (...manifests: Manifest[]): StackObject[] => manifests.map((manifest) => ({ manifest }));
const maps = (...names: string[]) => own(...names.map((name) => object('v1', 'ConfigMap', name)));
const tenants = (...names: string[]): StackObject[] =>
  names.map((tenant) => ({
    manifest: { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'broker', namespace: tenant } },
    component: 'trustee-tenant',
    tenant,
  }));
const numbered = (amount: number) => Array.from({ length: amount }, (_, index) => `t${index}`);
const OPERATOR: StackObject = { manifest: object('apps/v1', 'Deployment', 'operator'), component: 'operator' };

function changeOf(before: StackObject[], after: StackObject[], emptyInputs?: string[]) {
  const staying = new Set(after.map(({ manifest }) => identityOf(manifest)));
  const removed = before.filter(({ manifest }) => !staying.has(identityOf(manifest)));
  return { before: [OPERATOR, ...before], after: [OPERATOR, ...after], removed, emptyInputs };
}

describe('whether a removal is plainly meant', () => {
  const [cart, users] = [auth('cart-auth', 'HTTPRoute cart'), auth('user-auth', 'HTTPRoute users')];
  const secret = (name: string, namespace = 'shop') =>
    own({ ...object('v1', 'Secret', name), metadata: { name, namespace } });
  const holding = (name: string, content: object) => own({ ...object('v1', 'Secret', name), ...content });
  const ruled = (name: string, rules: object) =>
    own({ ...cart, metadata: { ...cart.metadata, name }, spec: { ...(cart.spec as object), rules } });
  const brokered = (name: string) => [...tenants('a'), { ...secret(name, 'a')[0]!, tenant: 'a' }];

  test.each<[string, StackObject[], StackObject[], string[]]>([
    ['one tenant of two', tenants('a', 'b'), tenants('a'), []],
    ['the last tenant', tenants('a'), [], []],
    ['five tenants of 200', tenants(...numbered(200)), tenants(...numbered(195)), []],
    ['one tenant for an unrelated one', tenants('a', 'billing'), tenants('a', 'search'), []],
    ['one tenant for another of the same pattern', tenants('a', 'customer-acme'), tenants('a', 'customer-globex'), []],
    ['a route with its policy', own(route('cart'), cart), [], []],
    ["one route's policy for another's", own(route('cart'), cart), own(route('cart'), users), []],
    ['a ConfigMap that is named by its content', maps('config-1a'), maps('config-2b'), []],
    ['one way of signing in for another', ruled('keys', { apiKey: {} }), ruled('jwt', { jwt: {} }), []],
    ['a rotated key', holding('key-1', { data: { k: 'YQ==' } }), holding('key-2', { stringData: { k: 'b' } }), []],
    [
      'a live Secret under a new name',
      holding('old', { data: { k: 'YQ==' } }),
      holding('new', { stringData: { k: 'a' } }),
      ['rename'],
    ],
    [
      'a live policy, with its defaults, under a new name',
      ruled('keys', { apiKey: { allNamespaces: false } }),
      ruled('login', { apiKey: {} }),
      ['rename'],
    ],
    [
      'a renamed stack whose policy changes too',
      ruled('kuadrant-shop-auth', { apiKey: {} }),
      ruled('prod-shop-auth', { jwt: {} }),
      ['rename'],
    ],
    ['199 tenants of 200', tenants(...numbered(200)), tenants('t0'), ['many-tenants']],
    ['six tenants of 200', tenants(...numbered(200)), tenants(...numbered(194)), ['many-tenants']],
    ['four objects of five', maps(...numbered(5)), maps('t0'), ['many-objects']],
    ['eleven objects of 100', maps(...numbered(100)), maps(...numbered(89)), ['many-objects']],
    ['a mistyped tenant', tenants('a', 'billing'), tenants('a', 'biling'), ['rename']],
    ['a mistyped word of its name', tenants('a', 'team-search'), tenants('a', 'team-serach'), ['rename']],
    ['a tenant with one more word', tenants('a', 'billing'), tenants('a', 'billing-eu'), ['rename']],
    ['a policy under a new name', own(cart), own(auth('login', 'HTTPRoute cart')), ['rename']],
    ['a Secret in a mistyped namespace', secret('keys'), secret('keys', 'shpo'), ['rename']],
    ["a tenant's mistyped Secret", brokered('card-vault'), brokered('card-valt'), ['rename']],
    ['generated names', secret('kuadrant-edge-keys-c8123abc'), secret('p-keys-c8f0e1d2'), ['rename']],
    ['the Kuadrant resource', own(object('kuadrant.io/v1beta1', 'Kuadrant', 'kuadrant')), [], ['shared-components']],
    ['most of a stack for new parts', tenants('a', 'b'), tenants('c'), ['many-tenants', 'other-stack']],
  ])('%s', (_name, before, after, reasons) => {
    expect(reviewRemoval(changeOf(before, after)).map(({ reason }) => reason)).toEqual(reasons);
  });

  test('the text names what goes, and what it protects', () => {
    const change = changeOf([...own(route('cart'), cart), ...tenants('a')], [], ['policies']);
    expect(questionText(change, reviewRemoval(change)).split('\n').slice(0, 4)).toEqual([
      'This removes the key broker of 1 tenant: a, and also:',
      '  AuthPolicy shop/cart-auth, which applies to HTTPRoute shop/cart',
      '  HTTPRoute shop/cart (serving cart.example.com)',
      'There is nothing in policies, and an empty input is no reason to delete.',
    ]);
  });

  test('an empty input asks exactly when something goes, with an id for just those objects in any order', () => {
    const all = numbered(8);
    const ids = (before: string[], after: string[]) =>
      reviewRemoval(changeOf(maps(...before), maps(...after), ['file'])).map(({ id }) => id);
    fc.assert(
      fc.property(fc.subarray(all), fc.subarray(all), (one, other) => {
        expect(ids(all, one).length > 0).toBe(one.length < all.length);
        expect(ids(all.toReversed(), one)).toEqual(ids(all, one));
        if (one.join() !== other.join()) expect(ids(all, one).filter((id) => ids(all, other).includes(id))).toEqual([]);
      }),
      { seed: 1, numRuns: 50 },
    );
  });
});

describe('what a change costs the traffic', () => {
  const [edge, cart, users] = [
    gateway('edge', 'www', 'api'),
    route('cart', 'edge', 'www'),
    route('users', 'edge', 'api'),
  ];
  const [onEdge, onCart] = [auth('all', 'Gateway edge'), auth('cart', 'HTTPRoute cart')];
  const dns = policy('DNSPolicy', 'names', 'Gateway edge');
  const base = [edge, cart, users];

  test.each<[string, Manifest[], Manifest[], string[]]>([
    ["a route's policy goes", [...base, onCart], base, ['HTTPRoute shop/cart']],
    ["and the Gateway's covers it", [...base, onCart, onEdge], [...base, onEdge], []],
    ["and its listener's covers it", [...base, onCart], [...base, auth('www', 'Gateway edge www')], []],
    [
      "and another listener's does not",
      [...base, onCart],
      [...base, auth('a', 'Gateway edge api')],
      ['HTTPRoute shop/cart'],
    ],
    ['with its route', [...base, onCart], [edge, users], []],
    ["the Gateway's policy goes", [...base, onCart, onEdge], [...base, onCart], ['HTTPRoute shop/users']],
    ["a rule's policy goes", [...base, auth('w', 'HTTPRoute cart write')], base, ['HTTPRoute shop/cart (rule write)']],
    [
      'a policy changes its target',
      [...base, onCart],
      [...base, auth('cart', 'HTTPRoute users')],
      ['HTTPRoute shop/cart'],
    ],
    [
      'a route moves to a bare Gateway',
      [...base, onEdge],
      [edge, users, onEdge, route('cart', 'bare')],
      ['HTTPRoute shop/cart'],
    ],
    ['the target is not known', [onEdge], [], ['Gateway shop/edge']],
  ])('authentication: %s', (_name, before, after, opened) => {
    expect(removalWarnings(before, after, '1.5.2').map(({ check, object }) => [check, object])).toEqual(
      opened.map((name) => ['route-left-open', name]),
    );
  });

  test('the release decides what a policy covers', () => {
    const named = { ...cart, spec: { ...(cart.spec as object), rules: [{ name: 'read' }] } };
    const on = (section: string) => [edge, named, auth('cart', `HTTPRoute cart ${section}`)];
    const amount = (...change: Parameters<typeof removalWarnings>) => removalWarnings(...change).length;
    expect(['1.4.6', '1.5.2'].map((release) => amount([edge, named, onCart], on('read'), release))).toEqual([1, 0]);
    expect(['1.4.6', '1.5.2'].map((release) => amount([edge, named, onCart], on('rule-1'), release))).toEqual([0, 1]);
    expect(amount(on('rule-1'), on('rule-1'), '1.5.2', '1.4.6')).toBe(1);
    const grpc = [edge, { ...named, kind: 'GRPCRoute' }, onEdge];
    expect(amount(grpc, grpc, '1.4.6')).toBe(0);
  });

  test.each<[string, Manifest[], string | undefined]>([
    ['nothing changes', [...base, dns], undefined],
    ['the policy goes', base, 'www.example.com, api.example.com'],
    ['the Gateway goes', [cart, users, dns], 'www.example.com, api.example.com'],
    ['a listener goes', [gateway('edge', 'www'), cart, users, dns], 'api.example.com'],
    ["a listener's last route goes", [edge, users, dns], 'www.example.com'],
    ['another route takes its place', [edge, users, route('shop'), dns], undefined],
  ])('DNS: %s', (_name, after, hosts) => {
    expect(removalWarnings([...base, dns], after, '1.5.2').map(({ message }) => message)).toEqual(
      hosts ? [`its DNS records for ${hosts} are deleted at the provider`] : [],
    );
  });
});

describe('the inputs that count as empty', () => {
  const map = JSON.stringify(object('v1', 'ConfigMap', 'a'));
  const including = { 'umbrella.yaml': 'include: [mine]' };

  test.each<[Record<string, string>, string[]]>([
    [{ 'umbrella.yaml': '' }, ['umbrella.yaml']],
    [{ 'umbrella.yaml': '# only this\n---\n' }, ['umbrella.yaml']],
    [{ 'umbrella.yaml': 'extends: base.yaml', 'base.yaml': '' }, ['base.yaml']],
    [{ ...including, 'mine/README.md': 'Policies' }, ['mine']],
    [{ ...including, 'mine/a.yaml': map, 'mine/b.yaml': '', 'mine/sub/.git': '' }, ['sub', 'b.yaml']],
    [{ ...including, 'mine/a.yaml': map, 'mine/b.yaml': '# switched off', 'mine/docs/README.md': '' }, []],
    [{ 'umbrella.yaml': '{}' }, []],
  ])('of %j are %j', async (files, names) => {
    const { stdin, stdout, stderr } = process;
    const [plan] = await loadPlans(undefined, { stdin, stdout, stderr, env: {}, cwd: scratch(files) });
    expect((plan!.emptyInputs ?? []).map((path) => path.split('/').at(-1))).toEqual(names);
  });
});
