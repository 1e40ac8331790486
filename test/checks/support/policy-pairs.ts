/**
 * Policies with one fault each, and the same policies mended. test/checks/meaning.test.ts holds what the checks say of
 * them, and test/live/gateway.test.ts what requests get through a real gateway.
 */
export interface Pair {
  readonly name: string;
  readonly check: string;
  readonly severity?: 'warning';
  /** Part of the finding's message. */
  readonly says: string;
  /** The specs by kind. `pick` chooses between the faulty and the mended form of one part. */
  readonly policies: (pick: <T>(faulty: T, mended: T) => T) => Record<string, object>;
  /** The headers of each request. */
  readonly headers?: Record<string, string>;
  /** The statuses of that many requests in a row. */
  readonly faulty: readonly number[];
  readonly mended: readonly number[];
}

export const HOST = 'api.toystore.example.com';
export const keyOf = (user: string) => ({ authorization: `APIKEY key-of-${user}` });

const when = (predicate: string) => ({ when: [{ predicate }] });
const by = (expression: string) => ({ counters: [{ expression }] });
const ONCE = { rates: [{ limit: 1, window: '1h' }] };
const OFTEN = { rates: [{ limit: 1000, window: '1h' }] };

const auth = (rules: object = {}, more: object = {}) => ({
  AuthPolicy: {
    ...more,
    rules: {
      authentication: {
        keys: {
          apiKey: { selector: { matchLabels: { app: 'toystore' } } },
          credentials: { authorizationHeader: { prefix: 'APIKEY' } },
        },
      },
      ...rules,
    },
  },
});
const authorizing = (pattern: object, more: object = {}) => ({
  authorization: { rule: { ...more, patternMatching: { patterns: [pattern] } } },
});
const handingOn = (name: string) => ({
  response: {
    success: {
      filters: { identity: { json: { properties: { [name]: { expression: 'auth.identity.metadata.name' } } } } },
    },
  },
});
const NOBODY = { predicate: "auth.identity.metadata.name == 'nobody'" };

/** A sound limit of one request for all callers, beside a generous one that has the fault. */
const beside = (limit: object) => ({ RateLimitPolicy: { limits: { all: ONCE, other: { ...OFTEN, ...limit } } } });
const alone = (limit: object) => ({ RateLimitPolicy: { limits: { only: { ...ONCE, ...limit } } } });

const UNLIMITED = { says: 'no limit of this kind applies', faulty: [200, 200], mended: [200, 429] };
const UNUSABLE = { check: 'unusable-expression' };
const ALICE = { headers: keyOf('alice') };
const OMITTABLE = { check: 'omittable-value', severity: 'warning' } as const;

export const PAIRS: readonly Pair[] = [
  {
    name: 'syntax',
    check: 'invalid-expression',
    says: 'requests get in with no authentication',
    policies: (pick) => auth({}, when(pick("request.method = 'GET'", "request.method == 'GET'"))),
    faulty: [200],
    mended: [401],
  },
  {
    name: 'auth-variable',
    ...UNUSABLE,
    says: 'requests get in with no authentication',
    policies: (pick) => auth({}, when(`${pick('requst', 'request')}.path != '/health'`)),
    faulty: [200],
    mended: [401],
  },
  {
    name: 'auth-field',
    ...UNUSABLE,
    says: 'authentication can be skipped',
    policies: (pick) => auth({}, when(`request.${pick('methd', 'method')} == 'GET'`)),
    faulty: [200],
    mended: [401],
  },
  {
    name: 'auth-too-early',
    ...UNUSABLE,
    says: 'requests get 500',
    policies: (pick) => auth({}, when(pick("auth.identity.group != 'guests'", "request.host != 'guests'"))),
    faulty: [500],
    mended: [401],
  },
  {
    name: 'rule-variable',
    ...UNUSABLE,
    ...ALICE,
    says: 'requests get 404',
    policies: (pick) => auth(authorizing(NOBODY, when(`${pick('requst', 'request')}.method == 'GET'`))),
    faulty: [404],
    mended: [403],
  },
  {
    name: 'rule-field',
    ...UNUSABLE,
    ...ALICE,
    says: 'the rule can be skipped',
    policies: (pick) => auth(authorizing(NOBODY, when(`request.${pick('methd', 'method')} == 'GET'`))),
    faulty: [200],
    mended: [403],
  },
  {
    name: 'limit-function',
    ...UNUSABLE,
    ...UNLIMITED,
    policies: (pick) => beside(when(`request.path.${pick('startswith', 'startsWith')}('/')`)),
  },
  {
    name: 'limit-connection',
    ...UNUSABLE,
    ...UNLIMITED,
    policies: (pick) => beside(when(pick("connection.requested_server_name != 'a'", "request.host != 'a'"))),
  },
  {
    name: 'limit-type',
    ...UNUSABLE,
    ...UNLIMITED,
    policies: (pick) => beside(when(pick('request.path > 5', 'size(request.path) > 5'))),
  },
  {
    name: 'counter-variable',
    ...UNUSABLE,
    ...UNLIMITED,
    policies: (pick) => beside(by(`${pick('requst', 'request')}.host`)),
  },
  {
    name: 'header-case',
    ...UNUSABLE,
    ...UNLIMITED,
    headers: { 'X-User': 'alice' },
    policies: (pick) =>
      beside({ ...when("'x-user' in request.headers"), ...by(`request.headers['${pick('X-User', 'x-user')}']`) }),
  },
  {
    name: 'response-too-early',
    ...UNUSABLE,
    ...UNLIMITED,
    policies: (pick) => ({
      TokenRateLimitPolicy: {
        limits: {
          tokens: {
            rates: [{ limit: 10, window: '1h' }],
            ...when(pick("responseBodyJSON('/model') == 'big'", "request.method == 'GET'")),
          },
        },
      },
    }),
  },
  {
    name: 'pattern',
    check: 'unknown-auth-name',
    ...ALICE,
    says: 'callers get in whom it would refuse',
    policies: (pick) =>
      auth(authorizing({ patternRef: pick('admin', 'admins') }), {
        patterns: { admins: { allOf: [{ selector: 'auth.identity.metadata.name', operator: 'eq', value: 'root' }] } },
      }),
    faulty: [200],
    mended: [403],
  },
  {
    name: 'rule-name',
    check: 'unknown-auth-name',
    ...ALICE,
    says: 'requests get 403',
    policies: (pick) =>
      auth({
        authorization: {
          first: { patternMatching: { patterns: [{ predicate: "request.method == 'GET'" }] } },
          second: {
            priority: 1,
            patternMatching: { patterns: [{ predicate: `auth.authorization.${pick('frist', 'first')}` }] },
          },
        },
      }),
    faulty: [403],
    mended: [200],
  },
  {
    name: 'not-handed-on',
    check: 'auth-not-handed-on',
    ...ALICE,
    ...UNLIMITED,
    policies: (pick) => ({ ...auth(handingOn(pick('user', 'userid'))), ...beside(by('auth.identity.userid')) }),
  },
  {
    name: 'auth-passed-by',
    check: 'auth-not-handed-on',
    severity: 'warning',
    ...UNLIMITED,
    policies: (pick) => ({
      ...auth(handingOn('userid'), when("request.method != 'GET'")),
      ...beside({ ...by('auth.identity.userid'), ...pick({}, when('auth != null')) }),
    }),
  },
  {
    name: 'counter-line-end',
    check: 'unquotable-counter',
    ...UNLIMITED,
    says: 'the limit never applies',
    policies: (pick) => alone(by(pick('request.host\n', 'request.host'))),
  },
  {
    name: 'counter-that-parses',
    check: 'unquotable-counter',
    ...UNLIMITED,
    says: 'the limit never applies',
    policies: (pick) => alone(by(pick(String.raw`request.host + '\t'`, "request.host + '-'"))),
  },
  {
    name: 'negative-limit',
    check: 'unusable-rate',
    severity: 'warning',
    says: 'requests get 429',
    policies: (pick) => alone({ rates: [...OFTEN.rates, ...pick([{ limit: -1, window: '1m' }], [])] }),
    faulty: [429, 429],
    mended: [200, 200],
  },
  {
    name: 'short-window',
    check: 'unusable-rate',
    severity: 'warning',
    ...UNLIMITED,
    says: 'this rate never applies',
    policies: (pick) => alone({ rates: [{ limit: 1, window: pick('999ms', '3600s') }] }),
  },
  {
    name: 'absent-header',
    ...OMITTABLE,
    ...UNLIMITED,
    policies: (pick) =>
      beside({ ...by("request.headers['x-user']"), ...pick({}, when("'x-user' in request.headers")) }),
  },
  {
    name: 'has-header',
    ...OMITTABLE,
    ...UNLIMITED,
    policies: (pick) =>
      beside(
        by(
          pick(
            "has(request.headers.user) ? request.headers.user : 'anonymous'",
            "'user' in request.headers ? request.headers['user'] : 'anonymous'",
          ),
        ),
      ),
  },
  {
    name: 'absent-referer',
    ...OMITTABLE,
    ...UNLIMITED,
    policies: (pick) => beside({ ...by('request.referer'), ...pick({}, when('request.referer != null')) }),
  },
  {
    name: 'skipped-rule',
    ...OMITTABLE,
    ...ALICE,
    says: 'the rule is skipped',
    policies: (pick) =>
      auth(
        authorizing(
          NOBODY,
          when(`${pick('', "!('x-zone' in request.headers) || ")}request.headers['x-zone'] != 'safe'`),
        ),
      ),
    faulty: [200],
    mended: [403],
  },
];

/** The faulty form spoils Limitador's file for every route, so it is not applied with the others. */
export const QUOTED_COUNTER: Pair = {
  name: 'counter-quote',
  check: 'unquotable-counter',
  ...UNLIMITED,
  says: 'every route is unlimited',
  policies: (pick) => alone(by(pick('request.host + "s"', "request.host + 's'"))),
};

export type Form = 'faulty' | 'mended';
const GATEWAY_API = 'gateway.networking.k8s.io';

/** A route for the path `/NAME` on the main example's Gateway, and these policies on it. */
export function routeWith(name: string, policies: Record<string, object>): object[] {
  const metadata = { name, namespace: 'toystore' };
  const rules = [{ matches: [{ path: { type: 'PathPrefix', value: `/${name}` } }] }];
  const targetRef = { group: GATEWAY_API, kind: 'HTTPRoute', name };
  return [
    {
      apiVersion: `${GATEWAY_API}/v1`,
      kind: 'HTTPRoute',
      metadata,
      spec: { parentRefs: [{ name: 'public' }], hostnames: [HOST], rules },
    },
    ...Object.entries(policies).map(([kind, spec]) => ({
      apiVersion: kind === 'TokenRateLimitPolicy' ? 'kuadrant.io/v1alpha1' : 'kuadrant.io/v1',
      kind,
      metadata,
      spec: { targetRef, ...spec },
    })),
  ];
}

export const objectsOf = ({ name, policies }: Pair, form: Form, route = `${form}-${name}`): object[] =>
  routeWith(
    route,
    policies((faulty, mended) => (form === 'faulty' ? faulty : mended)),
  );
