import { runChecks } from '../../../src/checks';
import type { Manifest } from '../../../src/core/manifest';
import { explain, explainRequest, openRoutes, protectionChanges } from '../../../src/testing';
import { ANONYMOUS, auth, gateway, HTTPS, KEY, keyed, limited, limits, object, policy, route, when } from './support';
import { NAMESPACES, topology } from './topologies';

const [edge, api] = [gateway(), route('api')];
const onApi = auth('api', 'HTTPRoute api');
const only = (...manifests: Manifest[]) => {
  const { paths } = explain(manifests);
  expect(paths).toHaveLength(1);
  return paths[0]!;
};
const found = (check: string, manifests: Manifest[], version?: string) =>
  runChecks(
    manifests.map((manifest) => ({ manifest, location: {} })),
    { version },
  )
    .findings.filter((each) => each.check === check)
    .map(({ object: name, message }) => `${name}: ${message}`);

describe('merging', () => {
  const own = limits('own', 'HTTPRoute api', { limits: { ...limited('a').limits, ...limited('b').limits } });
  const above = { limits: { ...limited('b').limits, ...limited('c').limits } };

  test.each([
    ['defaults', 'atomic', 'a:own b:own', 'b:top c:top'],
    ['defaults', 'merge', 'a:own b:own c:top', 'b:top'],
    ['overrides', 'atomic', 'b:top c:top', 'a:own b:own'],
    ['overrides', 'merge', 'a:own b:top c:top', 'b:own'],
  ])("a Gateway's %s with the strategy %s", (block, strategy, inForce, lost) => {
    const path = only(edge, api, own, limits('top', 'Gateway edge', { [block]: { strategy, ...above } }));
    const names = (rules: typeof path.rules) =>
      rules.map((rule) => `${rule.name}:${rule.policy.split('/')[1]}`).join(' ');
    expect([names(path.rules), names(path.overridden)]).toEqual([inForce, lost]);
  });

  test('on one target the newer default wins, and with no timestamps the later name', () => {
    const [a, b] = [auth('a', 'HTTPRoute api', keyed('a')), auth('b', 'HTTPRoute api', keyed('b'))];
    const live = { ...b, metadata: { ...b.metadata, creationTimestamp: '2025-01-01T00:00:00Z' } };
    expect([only(edge, api, b, a).authentication, only(edge, api, live, a).authentication]).toEqual([['b'], ['a']]);
  });

  test('an OIDCPolicy and a PlanPolicy count as the policies that they make', () => {
    const oidc = policy('OIDCPolicy', 'login', 'Gateway edge', {
      provider: { clientID: 'c' },
      auth: { claims: { a: 'b' } },
    });
    const plan = policy('PlanPolicy', 'plans', 'HTTPRoute api', { plans: [{ tier: 'gold', limits: { daily: 5 } }] });
    expect(only(edge, api, onApi, oidc, plan)).toMatchObject({
      authentication: ['key', 'oidc'],
      authorization: ['oidc'],
      limits: ['gold'],
    });
  });

  test('the order of the input changes nothing, and nothing differs from itself', () => {
    for (let seed = 1; seed <= 40; seed++) {
      const manifests = [...NAMESPACES, ...topology(seed)];
      const sorted = (input: Manifest[]) =>
        explain(input)
          .paths.map((path) => JSON.stringify({ ...path, notes: [] }))
          .sort();
      expect(sorted(manifests.toReversed())).toEqual(sorted(manifests));
      expect(protectionChanges(manifests, manifests.toReversed())).toEqual([]);
    }
  });

  test('fields of the wrong type are read as unset', () => {
    const junk = [
      route('a', [], { rules: [null, { matches: 3 }], hostnames: 'x' }),
      auth('a', 'HTTPRoute a', { rules: [], when: 'x' }),
    ];
    expect(explain([gateway({ name: 1, allowedRoutes: 2 }), ...junk]).paths.map(({ access }) => access)).toEqual([
      'open',
      'open',
    ]);
  });
});

describe('attachment', () => {
  const selecting = gateway({
    ...HTTPS,
    allowedRoutes: { namespaces: { from: 'Selector', selector: { matchLabels: { team: 'blue' } } } },
  });

  test.each<[string, Manifest[], string]>([
    ['another namespace', [edge, route('api', ['/'], {}, 'blue')], 'admits only routes in the namespace shop'],
    [
      'a selector',
      [selecting, ...NAMESPACES, route('api', ['/'], {}, 'green')],
      'admits only namespaces that match team=blue',
    ],
    ['a hostname', [edge, route('api', ['/'], { hostnames: ['example.com'] })], 'serves only *.example.com'],
    [
      'a kind',
      [gateway({ ...HTTPS, allowedRoutes: { kinds: [{ kind: 'GRPCRoute' }] } }), api],
      'admits only GRPCRoute',
    ],
    ['a protocol', [gateway({ ...HTTPS, protocol: 'TLS' }), api], 'has the protocol TLS'],
  ])('a route is refused for %s', (_name, manifests, reason) => {
    expect(explain(manifests)).toMatchObject({
      paths: [],
      unattached: [{ reasons: [`the listener https of shop/edge ${reason}`] }],
    });
    expect(found('unattached-route', manifests)).toEqual([expect.stringContaining(reason)]);
  });

  test('what the input does not show is assumed, and said', () => {
    expect(only(selecting, route('api', ['/'], {}, 'blue')).notes).toEqual([
      expect.stringContaining('taken to match team=blue'),
    ]);
    expect(only(api, auth('all', 'Gateway edge'))).toMatchObject({
      listener: '',
      authentication: ['key'],
      notes: [expect.stringContaining('not in the input')],
    });
    expect(explain([onApi]).targets).toMatchObject([{ target: 'HTTPRoute shop/api', authentication: ['key'] }]);
  });

  test('a backend in another namespace needs a ReferenceGrant', () => {
    const far = route('api', [], { rules: [{ backendRefs: [{ name: 'db', namespace: 'blue' }] }] });
    const spec = { from: [{ kind: 'HTTPRoute', namespace: 'shop' }], to: [{ kind: 'Service' }] };
    expect(only(edge, far).notes).toEqual([
      expect.stringContaining('no ReferenceGrant in the input allows Service blue/db'),
    ]);
    expect(
      only(edge, far, object('gateway.networking.k8s.io/v1beta1', 'ReferenceGrant', 'g', spec, 'blue')).notes,
    ).toEqual([]);
  });

  test('a rule goes by its name from 1.5, and by its place before', () => {
    const named = route('api', [], { rules: [{ name: 'read' }, {}] });
    const missing = (section: string, version: string) =>
      found('missing-listener', [edge, named, auth('a', `HTTPRoute api ${section}`)], version).length;
    expect(['read', 'rule-1', 'rule-2'].map((section) => missing(section, '1.5.2'))).toEqual([0, 1, 0]);
    expect(['read', 'rule-1', 'rule-2'].map((section) => missing(section, '1.4.6'))).toEqual([1, 0, 0]);
  });
});

describe('policies that requests get past', () => {
  const orders = { path: { value: '/orders' } };
  const http = { ...HTTPS, name: 'http', port: 80, protocol: 'HTTP' };

  test.each<[string, Manifest[], string]>([
    [
      'no hostname within',
      [
        gateway({ ...HTTPS, hostname: 'api.example.com' }),
        route('api', ['/'], { hostnames: ['*.example.com'] }),
        onApi,
      ],
      'open',
    ],
    [
      'no method first',
      [
        edge,
        route('api', [{ ...orders, method: 'POST' }, orders]),
        auth('w', 'HTTPRoute api rule-1'),
        limits('all', 'Gateway edge'),
      ],
      'partly-open',
    ],
    [
      'as plain text',
      [edge, route('api', [{ headers: [{ name: 'x-v', type: 'RegularExpression', value: '[0-9]' }] }]), onApi],
      'partly-open',
    ],
    [
      'only by hostname',
      [gateway(HTTPS, http), api, auth('tls', 'Gateway edge https'), limits('all', 'Gateway edge')],
      'partly-open',
    ],
    [
      'refuses that route',
      [
        edge,
        api,
        onApi,
        route('api', ['/'], {}, 'blue'),
        { ...limits('x', 'HTTPRoute api'), metadata: { name: 'x', namespace: 'blue' } },
      ],
      'partly-open',
    ],
  ])('%s', (reason, manifests, access) => {
    expect(found('bypassed-policy', manifests)).toEqual([expect.stringContaining(reason)]);
    expect(explain(manifests).paths[0]!.access).toBe(access);
    expect(explainRequest(manifests, 'POST https://api.example.com/orders', { headers: { 'X-V': '1' } }).access).toBe(
      'open',
    );
  });

  test('two listeners with the same policies are no bypass', () => {
    expect(found('bypassed-policy', [gateway(HTTPS, http), api, onApi, limits('all', 'Gateway edge')])).toEqual([]);
  });

  test('a condition that the operator refuses leaves the route open', () => {
    const path = only(edge, api, auth('api', 'HTTPRoute api', { ...keyed(), ...when("reqest.path != '/'") }));
    expect(path).toMatchObject({
      access: 'open',
      authentication: [],
      notes: [expect.stringContaining('refuses reqest.path')],
    });
  });
});

describe('policies with no effect', () => {
  test.each<[string, Manifest[], number]>([
    ['under an override', [onApi, auth('top', 'Gateway edge', { overrides: keyed('top') })], 1],
    [
      'under an override that merges',
      [onApi, auth('top', 'Gateway edge', { overrides: { strategy: 'merge', ...keyed('top') } })],
      0,
    ],
    ["a Gateway's default that every route replaces", [onApi, auth('top', 'Gateway edge')], 0],
    ['beside a rival, which another check reports', [onApi, auth('b', 'HTTPRoute api')], 0],
    [
      'on a route that is refused',
      [route('far', ['/'], { hostnames: ['example.org'] }), auth('far', 'HTTPRoute far')],
      1,
    ],
  ])('%s', (_name, manifests, amount) => {
    expect(found('policy-without-effect', [edge, api, ...manifests])).toHaveLength(amount);
  });

  test('two on one target pass only if they merge in either order', () => {
    const merging = (name: string) =>
      limits(name, 'HTTPRoute api', { defaults: { strategy: 'merge', ...limited(name) } });
    expect(found('policies-share-target', [merging('a'), merging('b')])).toEqual([]);
    expect(found('policies-share-target', [merging('a'), limits('b', 'HTTPRoute api')])).toEqual([
      expect.stringContaining('in the other order'),
    ]);
  });
});

describe('open routes', () => {
  const gated = (...predicates: string[]) => auth('api', 'HTTPRoute api', { ...keyed(), ...when(...predicates) });
  const guest = (predicate: string) =>
    auth('api', 'HTTPRoute api', {
      rules: { authentication: { key: KEY, guest: { anonymous: {}, ...when(predicate) } } },
    });

  test.each<[string, Manifest[], number]>([
    ['a key everywhere', [api, onApi], 0],
    ['no policy', [api], 1],
    ['authorization alone', [api, auth('api', 'HTTPRoute api', { rules: { authorization: { a: { opa: {} } } } })], 1],
    [
      'an anonymous rule on /health',
      [route('api', ['/orders', '/health']), onApi, auth('h', 'HTTPRoute api rule-2', ANONYMOUS)],
      0,
    ],
    ['a condition that skips /healthy too', [api, gated("!request.url_path.startsWith('/health')")], 1],
    [
      'the same where no rule takes /healthy',
      [route('api', ['/orders', '/health']), gated("!request.url_path.startsWith('/health')")],
      0,
    ],
    [
      'an anonymous rule on /healthy',
      [route('api', ['/', '/healthy']), onApi, auth('h', 'HTTPRoute api rule-2', ANONYMOUS)],
      1,
    ],
    ['a condition that skips /health', [api, gated("request.path != '/health'")], 0],
    ['one that skips what is below it', [api, gated("!request.url_path.startsWith('/health/')")], 0],
    ['one that skips more', [api, gated("!(request.path in ['/health', '/admin'])")], 1],
    ['one that skips a path of another route', [route('api', ['/orders']), gated("request.path != '/admin'")], 0],
    ['one that skips a method', [api, gated("request.path != '/health' && request.method != 'GET'")], 1],
    ['a guest on /health', [api, guest("request.method == 'GET' && request.url_path == '/health'")], 0],
    ['a guest on any GET', [api, guest("request.method == 'GET' || request.url_path == '/health'")], 1],
  ])('but for /health, with %s', (_name, manifests, amount) => {
    expect(openRoutes([edge, ...manifests], { except: ['/health'] })).toHaveLength(amount);
  });

  test('an open prefix beside a wider rule opens more than itself, and the remedy ends that', () => {
    const annotations = { 'cdk8s-umbrella/open-paths': '/health' };
    const shop = (...paths: object[]) => [
      { ...edge, metadata: { ...edge.metadata, annotations } },
      route('api', [], { rules: [{}, { matches: paths.map((path) => ({ path })) }] }),
      onApi,
      auth('h', 'HTTPRoute api rule-2', ANONYMOUS),
    ];
    const both = [shop({ value: '/health' }), shop({ type: 'Exact', value: '/health' }, { value: '/health/' })];
    const access = (path: string) => both.map((each) => explainRequest(each, `https://api.example.com${path}`).access);
    expect(['/healthy', '/health', '/health/db'].map(access)).toEqual([
      ['open', 'authenticated'],
      ['open', 'open'],
      ['open', 'open'],
    ]);
    expect(both.map((each) => found('open-route', each))).toEqual([[expect.stringContaining('/healthx')], []]);
  });

  test('with no route, the question is refused', () => {
    expect(() => openRoutes([edge])).toThrow('would prove nothing');
  });
});

describe('a Gateway that Kuadrant may skip', () => {
  const shop = (annotations: Record<string, string> = {}, policy = onApi): Manifest[] => [
    {
      ...edge,
      metadata: { ...edge.metadata, annotations: { 'cdk8s-umbrella/open-paths': '/health', ...annotations } },
      spec: { gatewayClassName: 'openshift-default', listeners: [HTTPS] },
    },
    api,
    policy,
  ];
  const answers = (manifests: Manifest[]) => [
    only(...manifests).access,
    explainRequest(manifests, 'https://api.example.com/').access,
    openRoutes(manifests).length,
    found('open-route', manifests),
  ];

  test('is not called authenticated', () => {
    expect(answers(shop())).toEqual(['unknown', 'unknown', 1, [expect.stringContaining('unless kuadrant-operator')]]);
    expect(explain([shop()[0]!, auth('all', 'Gateway edge')]).targets).toMatchObject([{ access: 'unknown' }]);
  });

  test('unless the user vouches for it', () => {
    const vouched = shop({ 'exempt.cdk8s-umbrella/skipped-gateway': 'The operator is told.' });
    expect(answers(vouched)).toEqual(['authenticated', 'authenticated', 0, []]);
  });

  test('still has its policies compared', () => {
    const gated = auth('api', 'HTTPRoute api', { ...keyed(), ...when("request.path != '/a'") });
    expect(protectionChanges(shop(), shop())).toEqual([]);
    expect(protectionChanges(shop(), shop({}, gated))).toMatchObject([{ weakens: true }]);
  });
});

describe('a faulty limit', () => {
  const counting = (expression: string, target = 'HTTPRoute api') =>
    limits('api', target, limited('user', { counters: [{ expression }] }));
  const filters = { identity: { json: { properties: { sub: { expression: 'auth.identity.sub' } } } } };
  const handing = auth('api', 'HTTPRoute api', { rules: { ...keyed().rules, response: { success: { filters } } } });

  test.each<[string, Manifest[], string]>([
    ['reqest.host', [], 'no variable reqest'],
    ['request.host +', [], 'is not CEL'],
    ['request.host + "a"', [], 'has a double quote'],
    ['auth.identity.name', [handing], 'does not hand on'],
    ['auth.identity.sub', [], 'no AuthPolicy'],
  ])('that counts by %s has a note', (expression, others, cause) => {
    const manifests = [edge, api, counting(expression), ...others];
    const note = expect.stringMatching(`^the limit user may not work: counters.*${cause}`);
    expect(only(...manifests).notes).toEqual([note]);
    expect(explainRequest(manifests, 'https://api.example.com/').notes).toContainEqual(note);
  });

  test('weakens protection where the limits worked before', () => {
    const rated = (window: string) =>
      limits('api', 'HTTPRoute api', limited('user', { rates: [{ limit: 5, window }] }));
    const weakens = (before: Manifest[], after: Manifest[]) =>
      protectionChanges([edge, api, ...before], [edge, api, ...after]).map((change) => change.weakens);
    const byUser = counting('auth.identity.sub');
    expect(weakens([rated('1s')], [rated('500ms')])).toEqual([true]);
    expect(weakens([counting('request.host')], [counting('reqest.host')])).toEqual([true]);
    expect(weakens([byUser, handing], [byUser, onApi])).toEqual([true]);

    expect(weakens([rated('1s')], [rated('2s')])).toEqual([false]);
    expect(weakens([rated('500ms')], [rated('1s')])).toEqual([false]);
    expect(weakens([rated('500ms')], [rated('500ms')])).toEqual([]);
    expect(weakens([], [rated('500ms')])).toEqual([false]);
  });

  describe('beside one that was there before', () => {
    const rates = (...windows: string[]) => ({ rates: windows.map((window, index) => ({ limit: 5 + index, window })) });
    const by = (...expressions: string[]) => ({
      ...rates('1m'),
      counters: expressions.map((expression) => ({ expression })),
    });
    const [sound, broken] = [rates('1s'), rates('500ms')];
    const shop = (named: object, ...others: Manifest[]) => [
      edge,
      api,
      limits('api', 'HTTPRoute api', { limits: named }),
      ...others,
    ];
    const tokens = (a: object) => policy('TokenRateLimitPolicy', 'tokens', 'HTTPRoute api', { limits: { a } });
    const weakens = (before: Manifest[], after: Manifest[]) =>
      protectionChanges(before, after).some((change) => change.weakens);

    test.each<[string, object, object]>([
      ['another limit', { a: broken, b: sound }, { a: sound, b: broken }],
      ['a new limit', { a: broken }, { a: sound, b: broken }],
      ['a copy of the limit', { a: broken }, { a: broken, b: broken }],
      ['another rate', { a: rates('500ms', '1m') }, { a: rates('1s', '500ms') }],
      ['a second rate', { a: rates('500ms', '1m') }, { a: rates('500ms', '500ms') }],
      ['a rate that takes the place of the removed one', { a: rates('500ms', '1m') }, { a: rates('1ms') }],
      ['a counter in place of a rate', { a: broken }, { a: by('reqest.host') }],
      ['a limit in place of a window', { a: broken }, { a: { rates: [{ limit: -1, window: '1s' }] } }],
      ['a rate that was only too generous', { a: rates('1500ms') }, { a: broken }],
      ["a counter that now spoils Limitador's file", { a: by('request.host ') }, { a: by('request.host + "a"') }],
    ])('weakens protection when it is in %s', (_, before, after) => {
      expect(weakens(shop(before), shop(after))).toBe(true);
    });

    test('weakens protection when it is in a token limit of the same name', () => {
      for (const a of [sound, broken]) {
        expect(weakens(shop({ a: broken }, tokens(sound)), shop({ a }, tokens(broken)))).toBe(true);
      }
    });

    test('weakens protection when an AuthPolicy hands on the value of one limit in place of the other', () => {
      const named = { a: by('auth.identity.sub'), b: by('auth.other.sub') };
      const success = { filters: { other: filters.identity } };
      const other = auth('api', 'HTTPRoute api', { rules: { ...keyed().rules, response: { success } } });
      expect(weakens(shop(named, handing), shop(named, other))).toBe(true);
    });

    test.each<[string, object, object]>([
      ['its limit is renamed', { a: broken }, { b: broken }],
      ['another fault is mended', { a: broken, b: broken }, { a: sound, b: broken }],
      ['its rate is edited', { a: broken }, { a: rates('250ms') }],
      ['its expression is edited', { a: by('reqest.host') }, { a: by('reqest.path') }],
      ['its expression now parses', { a: by('reqest.host +') }, { a: by('reqest.host') }],
      ['its counter moves', { a: by('reqest.host') }, { a: by('request.path', 'reqest.host') }],
      ['the first of two reads is mended', { a: by('auth.a.b', 'auth.c.d') }, { a: by('request.host', 'auth.c.d') }],
    ])('is the same fault when %s', (_, before, after) => {
      expect(only(...shop(after)).notes).toEqual([expect.stringContaining('may not work')]);
      expect(weakens(shop(before), shop(after))).toBe(false);
    });

    test('is the same fault when an AuthPolicy is added that does not hand the value on', () => {
      const named = { a: by('auth.identity.sub') };
      expect(only(...shop(named, onApi)).notes).toEqual([expect.stringContaining('does not hand on')]);
      expect(weakens(shop(named), shop(named, onApi))).toBe(false);
    });

    test('is the same fault when the route and the policies that its note names are others', () => {
      const named = { a: by('auth.identity.sub') };
      const moved = [edge, route('v2'), limits('all', 'Gateway edge', { limits: named }), auth('v2', 'HTTPRoute v2')];
      expect(only(...moved).notes).not.toEqual(only(...shop(named, onApi)).notes);
      expect(protectionChanges(shop(named, onApi), moved)).toEqual([]);
    });
  });

  test('has none where it works, or is overridden', () => {
    const shared = [
      counting('auth.identity.sub', 'Gateway edge'),
      route('www', ['/www']),
      auth('www', 'HTTPRoute www'),
    ];
    expect(explain([edge, api, handing, ...shared]).paths.map(({ notes }) => notes.length)).toEqual([0, 1]);
    expect(only(edge, api, counting('reqest.host', 'Gateway edge'), limits('own', 'HTTPRoute api')).notes).toEqual([]);
  });

  test('reads the body of a request before 1.5', () => {
    const manifests = [edge, api, counting("requestBodyJSON('/model')")];
    expect(['1.4.6', '1.5.0'].map((version) => found('unusable-expression', manifests, version))).toEqual([
      [expect.stringContaining('no function requestBodyJSON before Kuadrant 1.5')],
      [],
    ]);
  });
});

describe('one request', () => {
  const rules = [
    '/',
    '/orders',
    { path: { type: 'Exact', value: '/orders/1' } },
    { path: { value: '/orders' }, headers: [{ name: 'X-Tier', value: 'gold' }] },
  ];
  const shop = [
    edge,
    route('api', rules),
    route('any', ['/orders/1/x'], { hostnames: [] }),
    auth('all', 'Gateway edge'),
  ];

  test.each<[string, Record<string, string>, string]>([
    ['https://api.example.com/orders/1', {}, 'shop/api 2'],
    ['https://api.example.com/orders/1/x?a=b', {}, 'shop/api 1'],
    ['https://api.example.com/ordersx', {}, 'shop/api 0'],
    ['put https://API.example.com/orders', { 'x-tier': 'gold' }, 'shop/api 3'],
    ['https://www.example.com/orders/1/x', {}, 'shop/any 0'],
    ['https://192.0.2.1/', { Host: 'api.example.com' }, 'shop/api 0'],
  ])('%s %j', (request, headers, expected) => {
    const { route: name, rule } = explainRequest(shop, request, { headers });
    expect(`${name} ${rule}`).toBe(expected);
  });

  test.each(['http://api.example.com/', 'https://api.example.com:8443/', 'https://example.org/'])(
    '%s is not served',
    (request) => {
      expect(() => explainRequest(shop, request)).toThrow('no route serves');
    },
  );

  test('conditions are decided where the request is enough, and the rest is said', () => {
    const rego = { rules: { ...keyed().rules, authorization: { admin: { opa: { rego: 'allow = true' } } } } };
    const both = {
      ...limited('writes', when("request.method == 'POST'")).limits,
      ...limited('free', when("auth.identity.tier == 'free'")).limits,
    };
    const manifests = [
      edge,
      api,
      auth('api', 'HTTPRoute api', { ...rego, ...when("request.url_path != '/health'") }),
      limits('api', 'HTTPRoute api', { limits: both }),
    ];
    expect(explainRequest(manifests, 'https://api.example.com/health')).toMatchObject({
      access: 'open',
      authentication: [],
      limits: ['free'],
    });
    expect(explainRequest(manifests, 'POST https://api.example.com/')).toMatchObject({
      access: 'authenticated',
      limits: ['free', 'writes'],
      notes: ['does not hand on', 'credentials (key)', 'Rego (admin)', 'conditions of free'].map((part) =>
        expect.stringContaining(part),
      ),
    });
  });

  test('a header that one counter lacks ends every limit', () => {
    const both = {
      ...limited().limits,
      ...limited('user', { counters: [{ expression: "request.headers['x-user']" }] }).limits,
    };
    const names = (headers: Record<string, string>) =>
      explainRequest([edge, api, limits('api', 'HTTPRoute api', { limits: both })], 'https://api.example.com/', {
        headers,
      }).limits;
    expect([names({}), names({ 'X-User': 'a' })]).toEqual([[], ['all', 'user']]);
  });

  test("a rule with no policy gets those of a wider rule, and a prefix is Kuadrant's to the letter", () => {
    const two = [edge, route('api', ['/', '/public']), auth('a', 'HTTPRoute api rule-1')];
    expect(explainRequest(two, 'https://api.example.com/public')).toMatchObject({ rule: 1, access: 'authenticated' });
    const opened = [...two, auth('b', 'HTTPRoute api rule-2', ANONYMOUS)];
    expect(explainRequest(opened, 'https://api.example.com/publication')).toMatchObject({ rule: 0, access: 'open' });
    expect([explain(two), explain(opened)].map(({ paths }) => paths[1]!.notes)).toEqual([
      [expect.stringContaining('those of rule 0')],
      [expect.stringContaining('/publicx')],
    ]);
  });
});

describe('changes', () => {
  const capped = limits('api', 'HTTPRoute api');
  const base = [edge, api, onApi, capped];
  const admin = [
    route('admin', ['/admin']),
    auth('admin', 'HTTPRoute admin', { rules: { ...keyed().rules, authorization: { root: { opa: {} } } } }),
  ];
  const gated = (predicate: string) => [
    edge,
    api,
    capped,
    auth('api', 'HTTPRoute api', { ...keyed(), ...when(predicate) }),
  ];
  const reads = [edge, route('www', [{ method: 'GET' }]), auth('www', 'HTTPRoute www', ANONYMOUS)];
  const posts = when("request.method == 'POST'");
  const limitedBy = (spec: object) => [edge, api, onApi, limits('api', 'HTTPRoute api', spec)];
  const authorized = (own: object, top: object = {}, { rules }: { rules: object } = keyed()) => [
    edge,
    api,
    auth('api', 'HTTPRoute api', { ...top, rules: { ...rules, authorization: { root: { opa: {}, ...own } } } }),
  ];
  const classed = (controllerName: string) => [
    ...base,
    { apiVersion: edge.apiVersion, kind: 'GatewayClass', metadata: { name: 'istio' }, spec: { controllerName } },
  ];

  test.each<[string, Manifest[], Manifest[], boolean[]]>([
    ['a limit goes', base, [edge, api, onApi], [true]],
    ['a limit gains a condition', base, limitedBy(limited('all', posts)), [true]],
    ["a limit's policy gains one", base, limitedBy({ ...limited(), ...posts }), [true]],
    ['a limit loses its condition', limitedBy(limited('all', posts)), base, [false]],
    [
      "a limit's condition is edited",
      limitedBy(limited('all', posts)),
      limitedBy(limited('all', when('false'))),
      [true],
    ],
    ['it moves to the policy', limitedBy(limited('all', posts)), limitedBy({ ...limited(), ...posts }), [false]],
    ['an authorization rule gains a condition', authorized({}), authorized(posts), [true]],
    ['its anonymous policy gains one', authorized({}, {}, ANONYMOUS), authorized({}, posts, ANONYMOUS), [true]],
    ['a limit comes', [edge, api, onApi], base, [false]],
    [
      'a rate changes',
      base,
      [edge, api, onApi, limits('api', 'HTTPRoute api', limited('all', { rates: [{ limit: 9, window: '1m' }] }))],
      [false],
    ],
    [
      'a policy moves to the Gateway, under other names',
      base,
      [edge, api, capped, auth('all', 'Gateway edge', keyed('keys'))],
      [],
    ],
    ['a route is renamed', [edge, api, onApi], [edge, route('shop'), auth('api', 'HTTPRoute shop')], []],
    ['a route is renamed without its policy', [edge, api, onApi], [edge, route('shop'), onApi], [true, false]],
    ['a route goes with its policies', base, [edge], [false]],
    [
      'an override lets everyone in',
      base,
      [...base, auth('top', 'Gateway edge', { overrides: { strategy: 'merge', ...ANONYMOUS } })],
      [true],
    ],
    ['a new route is open', base, [...base, route('www', ['/'], { hostnames: ['www.example.com'] })], [true]],
    [
      'a new route is not',
      base,
      [...base, route('www', ['/'], { hostnames: ['www.example.com'] }), auth('www', 'HTTPRoute www')],
      [false],
    ],
    ['a new route takes requests from under a limit', base, [...base, ...admin], [true]],
    ["a route's requests fall to a laxer one", [...base, ...admin], base, [true]],
    [
      'an open route gains a listener',
      [edge, api],
      [gateway(HTTPS, { ...HTTPS, name: 'other', port: 8443 }), api],
      [true],
    ],
    [
      'a rule is put before another',
      [edge, route('api', ['/a']), onApi],
      [edge, route('api', ['/b', '/a']), onApi],
      [false],
    ],
    [
      'a path changes as a limit goes',
      [edge, route('api', ['/a']), onApi, capped],
      [edge, route('api', ['/b']), onApi],
      [true],
    ],
    ['a condition comes', base, gated("request.path != '/health'"), [true]],
    [
      'a condition skips less',
      gated("!request.path.startsWith('/health')"),
      gated("request.path != '/health'"),
      [false],
    ],
    ['a condition cannot be compared', gated("request.method != 'GET'"), gated("request.method != 'POST'"), [true]],
    [
      'a condition skips a path in place of a method',
      gated("request.method != 'OPTIONS'"),
      gated("request.path != '/admin'"),
      [true],
    ],
    [
      'a condition skips a path for more methods',
      gated("request.path != '/a' || request.method != 'GET'"),
      gated("request.path != '/a'"),
      [true],
    ],
    [
      'a condition skips a path for fewer methods',
      gated("request.path != '/a'"),
      gated("request.path != '/a' || request.method != 'GET'"),
      [false],
    ],
    ["a route's GET requests fall to an open one", [...reads, ...admin], reads, [true]],
    [
      'a class gets a controller that Kuadrant may skip',
      classed('istio.io/gateway-controller'),
      classed('example.com/other'),
      [true],
    ],
    ['a policy goes whose route is elsewhere', [onApi, capped], [capped], [true]],
    ['a policy goes from a Gateway whose routes are elsewhere', [edge, auth('all', 'Gateway edge')], [edge], [true]],
  ])('%s', (_name, before, after, weakens) => {
    expect(protectionChanges(before, after).map((change) => change.weakens)).toEqual(weakens);
  });
});
