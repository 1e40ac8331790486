import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { runChecks } from '../../src/checks';
import { operatorRefuses, PLACES, verdictOn } from '../../src/checks/cel/places';
import { usesOf } from '../../src/checks/cel/reads';
import type { Subject } from '../../src/core/check';
import { readManifests } from '../../src/readers/manifests';
import { describeWith } from '../support/needs';
import { objectsOf, PAIRS, QUOTED_COUNTER, routeWith } from './support/policy-pairs';
import { upstreamFiles } from './support/upstream';

const GATEWAY = {
  apiVersion: 'gateway.networking.k8s.io/v1',
  kind: 'Gateway',
  metadata: { name: 'public', namespace: 'toystore' },
  spec: { gatewayClassName: 'istio', listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }] },
};
const check = (subjects: Subject[]) => runChecks(subjects).findings.filter(({ check }) => check !== 'unknown-kind');
const findingsOf = (objects: any[]) => check(objects.map((manifest) => ({ manifest, location: {} })));
const behindGateway = (...objects: object[]) => findingsOf([GATEWAY, ...objects]);
const inFile = (file: string) => check(readManifests(readFileSync(file, 'utf8'), file));
const brief = ({ severity, check }: { severity: string; check: string }) => `${severity} ${check}`;

test.each([...PAIRS, QUOTED_COUNTER])('$name is reported, and its mended form is not', (pair) => {
  const { check, severity = 'error', says } = pair;
  expect(behindGateway(...objectsOf(pair, 'faulty'))).toMatchObject([
    { check, severity, message: expect.stringContaining(says) },
  ]);
  expect(behindGateway(...objectsOf(pair, 'mended'))).toEqual([]);
});

test.each<[string, string[], string]>([
  ['absent-header', ['warning omittable-value'], "'x-user' in request.headers ? request.headers['x-user']"],
  ['auth-switched-off', ['error unusable-expression'], "Write: request.path != '/health'"],
  ['cel-names', Array(4).fill('error unusable-expression'), "Write: request.method == 'POST'"],
  ['counter-not-handed-on', ['error auth-not-handed-on'], 'rules.response.success.filters'],
  ['issuer-elsewhere', ['warning misplaced-issuer'], "Move the Issuer to the policy's namespace"],
  ['key-without-label', ['warning unwatched-api-key'], 'authorino.kuadrant.io/managed-by: authorino'],
  ['quoted-counter', ['error unquotable-counter', 'warning omittable-value'], "request.headers['x-user-id']"],
  ['unknown-pattern', ['error unknown-auth-name'], 'Write admins in place of admin.'],
])('the case %s', (name, expected, remedy) => {
  const findings = inFile(join(__dirname, 'policy-cases', `${name}.yaml`));
  expect(findings.map(brief)).toEqual(expected);
  expect(findings[0]?.remedy).toContain(remedy);
});

describe('rates', () => {
  const fieldsOf = (policies: Record<string, object>) =>
    behindGateway(...routeWith('a', policies)).flatMap(({ check, field }) => (check === 'unusable-rate' ? field : []));

  test.each<[number, string, string?]>([
    [1, '1s'],
    [1, '1000ms'],
    [1, '0h0m1s'],
    [0, '0s'],
    [1, '0h', 'window'],
    [1, '0s999ms', 'window'],
    [1, '1500ms', 'window'],
    [-1, '5ms', 'limit'],
  ])('a limit of %d in %s', (limit, window, field = undefined) => {
    const overrides = { limits: { a: { rates: [{ limit, window }] } } };
    const expected = field ? [`spec.overrides.limits.a.rates[0].${field}`] : [];
    expect(fieldsOf({ RateLimitPolicy: { overrides } })).toEqual(expected);
    expect(fieldsOf({ TokenRateLimitPolicy: { overrides } })).toEqual(expected);
  });

  test('a policy with no rate has no finding, so the remedy for a negative one works', () => {
    expect(behindGateway(...routeWith('a', { RateLimitPolicy: { limits: { a: { rates: [] } } } }))).toEqual([]);
    expect(fieldsOf({ RateLimitPolicy: { limits: { daily: -1 } } })).toEqual([]);
  });

  test("a plan's limits are rates too", () => {
    const limits = { daily: -1, weekly: 5, custom: [{ limit: 5, window: '10ms' }] };
    const [route, policy] = routeWith('a', { PlanPolicy: { plans: [{ tier: 'free', predicate: 'true', limits }] } });
    const findings = behindGateway(route!, { ...policy, apiVersion: 'extensions.kuadrant.io/v1alpha1' });
    expect(findings.filter(({ check }) => check === 'unusable-rate').map(({ field }) => field)).toEqual([
      'spec.plans[0].limits.daily',
      'spec.plans[0].limits.custom[0].window',
    ]);
  });
});

describe('expressions', () => {
  type Name = keyof typeof PLACES;

  test.each<[Name, string]>([
    ['authCondition', "!request.url_path.matches('^/(health|ready)$') && source.port > 1024"],
    ['limitCondition', "request.headers.exists(h, h.lowerAscii() == 'a' && request.headers[h] == 'b')"],
    [
      'limitCondition',
      "request.time.getHours('UTC') < 8 && request.time - timestamp('2030-01-01T00:00:00Z') < duration('1h')",
    ],
    ['limitCondition', "auth.identity.groups.split(',').exists(g, g == 'free') && requestBodyJSON('/n') > 1.5"],
    ['limitCondition', "request.grpc.method in ['Get', 'List'] && request.headers.count == 5"],
    ['counter', "request.headers[?'x-user'].orValue(source.remote_address)"],
    ['counter', 'metadata.filter_metadata.a.b'],
    ['pattern', "type(auth.identity.aud) == string && auth.identity.?roles.optMap(r, 'a' in r).orValue(false)"],
    ['authorinoValue', "'%s/%d'.format([strings.quote(request.user_agent), request.time.seconds])"],
    ['limitadorCondition', "descriptors[0]['req.method'] == 'GET' && limit.name != null"],
  ])('sound as a %s: %s', (place, source) => expect(verdictOn(source, PLACES[place])).toBeUndefined());

  test.each<[Name, string, string, string?]>([
    ['authCondition', "(requst).pth.startswith('/a')", 'no function startswith', "(request).path.startsWith('/a')"],
    ['authCondition', "method == 'GET'", 'no variable method', "request.method == 'GET'"],
    ['authCondition', 'request.method in [GET, HEAD]', 'no variable GET', "request.method in ['GET', 'HEAD']"],
    ['authCondition', "'X-Key' in request.headers", 'lower case', "'x-key' in request.headers"],
    ['authCondition', 'request.method', 'is text, where true or false is needed'],
    ['authCondition', "request.path.matches('(')", 'not a regular expression'],
    ['limitCondition', "request.headers[?'a'].hasValue()", 'kuadrant-operator has no function hasValue'],
    ['limitCondition', "metadata.a == 'b'", 'kuadrant-operator has no variable metadata'],
    ['limitCondition', 'type(request.path) == string', 'the gateway has no function type'],
    ['limitCondition', "request.user_agent == 'a'", 'no field user_agent', "request.useragent == 'a'"],
    ['limitCondition', "source.port == '80'", 'a number on one side and text on the other'],
    ['limitCondition', "startsWith(request.path, '/')", 'cannot call startsWith'],
    ['counter', 'request.headers', 'is a map'],
    ['pattern', "request.useragent == 'a'", 'no field useragent', "request.user_agent == 'a'"],
    ['pattern', "auth.identty.sub == 'a'", 'no field identty', "auth.identity.sub == 'a'"],
    ['pattern', "requestBodyJSON('/a') == 1", 'Authorino has no function requestBodyJSON'],
    ['pattern', '[1].exists(item, itm == 1)', 'no variable itm', '[1].exists(item, item == 1)'],
    ['limitadorCondition', "toy == 'yes'", 'no variable toy', "descriptors[0].toy == 'yes'"],
    ['limitadorVariable', 'descriptors[0].user.lowerAscii()', 'Limitador has no function lowerAscii'],
  ])('wrong as a %s: %s', (...[place, source, cause, correction]) => {
    const verdict = verdictOn(source, PLACES[place]);
    expect(verdict?.causes.join()).toContain(cause);
    expect(verdict?.correction).toBe(correction);
  });

  test('the operator knows auth in a limit only beside an AuthPolicy', () => {
    const refuses = (source: string, hasAuthPolicy: boolean) =>
      operatorRefuses(source, { kind: 'RateLimitPolicy', hasAuthPolicy });
    expect([refuses('has(auth.a)', false), refuses('has(auth.a)', true), refuses('request.pth == 1', false)]).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('no expression makes the analysis throw, and a correction has no mistake', () => {
    const words = [
      'request',
      'requst',
      'auth',
      'x',
      'constructor',
      '__proto__',
      "'A'",
      '1',
      'null',
      'true',
      '[]',
      '{}',
    ];
    const names = fc.constantFrom('path', 'pth', 'headers', 'size', 'exists', 'map', 'matches', 'toString', 'has');
    const { any } = fc.letrec<{ any: string }>((tie) => ({
      any: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(...words),
        fc.tuple(tie('any'), names).map(([a, name]) => `(${a}).${name}`),
        fc
          .tuple(tie('any'), names, fc.array(tie('any'), { maxLength: 3 }))
          .map(([a, name, all]) => `${a}.${name}(${all})`),
        fc.tuple(names, fc.array(tie('any'), { maxLength: 2 })).map(([name, all]) => `${name}(${all})`),
        fc
          .tuple(tie('any'), fc.constantFrom('==', '&&', 'in', '+', '? 1 :'), tie('any'))
          .map((parts) => parts.join(' ')),
        fc.tuple(tie('any'), tie('any')).map(([a, b]) => `!${a}[${b}]`),
      ),
    }));
    const holds = fc.property(any, fc.constantFrom(...Object.values(PLACES)), (source, place) => {
      usesOf(source);
      const correction = verdictOn(source, place)?.correction;
      return correction === undefined || verdictOn(correction, place) === undefined;
    });
    fc.assert(holds, { seed: 17, numRuns: 1000 });
  });
});

const RATES = { rates: [{ limit: 1, window: '1m' }] };

test.each<[string, boolean]>([
  ["'a' in request.headers && request.headers['a'] == 'b'", false],
  ["request.headers['a'] == 'b' && has(request.headers.a)", false],
  ["!('a' in request.headers) || request.headers['a'] != 'b'", false],
  ["request.headers.exists(name, name == 'a' && request.headers['a'] == 'b')", false],
  ["request.headers[':authority'] == 'b' && request.referer == 'c'", false],
  ["'a' in request.headers || request.headers['a'] == 'b'", true],
  ["'other' in request.headers && request.headers['a'] == 'b'", true],
  ["request.headers['a'] != null", true],
  ["'a' in request.headers ? true : request.headers['a'] == 'b'", true],
])('whether a caller can make %s fail: %s', (predicate, can) => {
  const objects = routeWith('a', { RateLimitPolicy: { limits: { a: { ...RATES, when: [{ predicate }] } } } });
  expect(behindGateway(...objects).map(brief)).toEqual(can ? ['warning omittable-value'] : []);
});

describe('names in the effective policy', () => {
  const onGateway = (kind: string, spec: object) => {
    const [, policy] = routeWith('shared', { [kind]: spec }) as any[];
    policy.spec.targetRef = { ...policy.spec.targetRef, kind: 'Gateway', name: 'public' };
    return policy;
  };
  const authentication = { sso: { jwt: { issuerUrl: 'https://id.example.com' } } };
  const testing = (pattern: object, more = {}) => ({ rule: { ...more, patternMatching: { patterns: [pattern] } } });
  const using = (rules: object) => routeWith('api', { AuthPolicy: { rules: { authentication, ...rules } } });
  const fetched = { http: { url: 'https://example.com' } };
  const namesOnly = (findings: ReturnType<typeof findingsOf>) =>
    findings.filter(({ check }) => /^auth-|auth-name/.test(check)).map(brief);

  test("a pattern may come from the Gateway's defaults, if they merge", () => {
    const patterns = { staff: { allOf: [{ selector: 'auth.identity.group', operator: 'eq', value: 'staff' }] } };
    const route = using({ authorization: testing({ patternRef: 'staff' }) });
    const under = (strategy: string) =>
      behindGateway(onGateway('AuthPolicy', { defaults: { strategy, patterns } }), ...route);
    expect(namesOnly(under('merge'))).toEqual([]);
    expect(namesOnly(under('atomic'))).toEqual(['error unknown-auth-name']);
    expect(namesOnly(findingsOf(route))).toEqual(['warning unknown-auth-name']);
  });

  test.each<[string, object, string[]]>([
    [
      'a selector',
      {
        metadata: { user: fetched },
        authorization: testing({ selector: 'auth.metadata.usr.id', operator: 'neq', value: 'a' }),
      },
      ['error'],
    ],
    [
      'the start of a selector',
      { authorization: testing({ selector: 'contxt.request.http.path', operator: 'neq', value: 'a' }) },
      ['error'],
    ],
    [
      'a sound selector',
      {
        metadata: { user: fetched },
        authorization: testing({
          selector: 'auth.metadata.user.roles.#(a==1)|@case:lower',
          operator: 'eq',
          value: 'a',
        }),
      },
      [],
    ],
    [
      'a later phase',
      {
        metadata: { a: { ...fetched, when: [{ predicate: 'auth.authorization.rule' }] } },
        authorization: testing({ predicate: 'true' }),
      },
      ['error'],
    ],
    [
      'the same priority',
      { metadata: { a: fetched, b: { ...fetched, when: [{ predicate: 'auth.metadata.a.ok' }] } } },
      ['warning'],
    ],
    [
      'a lower priority',
      { metadata: { a: fetched, b: { ...fetched, priority: 1, when: [{ predicate: 'auth.metadata.a.ok' }] } } },
      [],
    ],
    [
      'an optional rule',
      { authorization: testing({ predicate: '!has(auth.metadata.geo) || auth.metadata.geo.ok' }) },
      [],
    ],
  ])('%s', (_name, rules, severities) => {
    expect(namesOnly(behindGateway(...using(rules)))).toEqual(severities.map((each) => `${each} unknown-auth-name`));
  });

  test("a Gateway's limit is held to each route's own AuthPolicy", () => {
    const filters = {
      renamed: { key: 'identity', json: { properties: { userid: { expression: 'auth.identity.sub' } } } },
    };
    const shared = onGateway('AuthPolicy', { rules: { authentication, response: { success: { filters } } } });
    const user = { ...RATES, counters: [{ expression: 'auth.identity.userid' }] };
    const guarded = { ...user, when: [{ predicate: "'identity' in auth" }] };
    const open = routeWith('open', { AuthPolicy: { rules: { authentication: { anyone: { anonymous: {} } } } } });
    const under = (limits: object, ...more: object[]) =>
      namesOnly(behindGateway(shared, onGateway('RateLimitPolicy', { limits }), ...routeWith('plain', {}), ...more));
    expect(under({ user })).toEqual([]);
    expect(under({ user }, ...open)).toEqual(['warning auth-not-handed-on']);
    expect(under({ user, all: RATES }, ...open)).toEqual(['error auth-not-handed-on']);
    expect(under({ guarded, all: RATES }, ...open)).toEqual([]);
    const only = (predicate: string) => under({ user: { ...user, when: [{ predicate }] }, all: RATES }, ...open);
    expect(only("!request.path.startsWith('/open')")).toEqual(['warning auth-not-handed-on']);
    expect(only("request.method == 'POST'")).toEqual(['error auth-not-handed-on']);
    expect(under({ guarded, all: RATES }, ...using({}))).toEqual(['warning auth-not-handed-on']);
  });
});

describeWith(['upstream'], "upstream's samples", () => {
  test('none has an error, and the only expressions in doubt are those that cannot work', () => {
    const findings = upstreamFiles('samples').flatMap(inFile);
    expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
    const causes = findings.flatMap(({ check, message }) =>
      check === 'unusable-expression' ? (/has no \w+ \w+/.exec(message)?.[0] ?? message) : [],
    );
    expect([...new Set(causes)].sort()).toEqual([
      'has no field http',
      'has no field id',
      'has no variable get_toy',
      'has no variable some',
    ]);
  });
});
