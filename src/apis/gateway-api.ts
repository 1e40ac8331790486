// The specs of Gateway API v1.4's standard channel, for their types only. Its CRDs come with a gateway provider, so
// the bounds, patterns and CEL rules are not repeated here.
import { labelSelector } from './kubernetes';
import { GATEWAY_GROUP } from './policy';
import { choice, describe, int32, integer, list, map, object, type Schema, string } from './schema';

/** A reference whose group and kind have defaults. */
function reference(title: string, group: string, kind: string, fields: Record<string, Schema> = {}): Schema {
  return object(
    `A ${kind}, or an object of another kind in its place.`,
    {
      name: string('Its name.'),
      namespace: string('Its namespace, if it is another.'),
      group: string('Its API group.', { default: group }),
      kind: string('Its kind.', { default: kind }),
      ...fields,
    },
    { title, required: ['name'] },
  );
}

const localReference = object(
  'An object in the same namespace.',
  { group: string('Its API group.'), kind: string('Its kind.'), name: string('Its name.') },
  { title: 'GatewayLocalReference', required: ['group', 'kind', 'name'] },
);

const allowedRoutes = object('Which routes may attach. By default, those of the same namespace.', {
  namespaces: object('Where they may be.', {
    from: choice('Selector takes the namespaces that selector matches.', ['All', 'Selector', 'Same'], {
      default: 'Same',
    }),
    selector: describe('Selects the namespaces.', labelSelector),
  }),
  kinds: list(
    'Their kinds. By default, those that suit the protocol.',
    object(
      undefined,
      { group: string('The API group.', { default: GATEWAY_GROUP }), kind: string('The kind.') },
      { required: ['kind'] },
    ),
  ),
});

const listener = object(
  'A port and host name that the gateway serves.',
  {
    name: string('What routes and policies call it, as sectionName.'),
    port: int32('The port.'),
    protocol: string("HTTP, HTTPS, TLS, TCP, UDP, or one of the provider's own."),
    hostname: string('The host name, which may start with *. All hosts, when left out.'),
    tls: object('How TLS is handled.', {
      mode: choice('Whether the gateway decrypts.', ['Terminate', 'Passthrough'], { default: 'Terminate' }),
      certificateRefs: list(
        'The certificates. A TLSPolicy fills these Secrets.',
        reference('CertificateReference', '', 'Secret'),
      ),
      options: map("The provider's own settings.", string()),
    }),
    allowedRoutes,
  },
  { title: 'GatewayListener', required: ['name', 'port', 'protocol'] },
);

const gatewaySpec = object(
  'The class and the listeners of a Gateway.',
  {
    gatewayClassName: string('The GatewayClass, such as istio.'),
    listeners: list('What it serves.', listener),
    addresses: list(
      'Addresses to ask for.',
      object(undefined, {
        type: string('The kind of address.', { default: 'IPAddress' }),
        value: string('The address.'),
      }),
    ),
    infrastructure: object('Settings for the objects that the provider creates.', {
      labels: map('Their labels.', string()),
      annotations: map('Their annotations.', string()),
      parametersRef: describe("An object with the provider's own settings.", localReference),
    }),
  },
  { title: 'GatewaySpec', required: ['gatewayClassName', 'listeners'] },
);

const header = object(
  'A header.',
  { name: string('Its name.'), value: string('Its value.') },
  { title: 'RouteHeader', required: ['name', 'value'] },
);

const headerModifier = object(
  'Changes to headers.',
  {
    set: list('Headers to write, replacing any of the same name.', header),
    add: list('Headers to append.', header),
    remove: list('Headers to take out, by name.', string()),
  },
  { title: 'RouteHeaderModifier' },
);

const port = int32("The backend's port. A Service needs one.");

const commonFilters = {
  requestHeaderModifier: describe("Changes the request's headers.", headerModifier),
  responseHeaderModifier: describe("Changes the response's headers.", headerModifier),
  requestMirror: object(
    'Sends a copy of requests elsewhere, and ignores the answer.',
    {
      backendRef: reference('MirrorBackendReference', '', 'Service', { port }),
      percent: int32('The share to copy, out of 100.'),
      fraction: object(
        'The share to copy, where percent is too coarse.',
        { numerator: int32('So many.'), denominator: int32('Out of so many.', { default: 100 }) },
        { required: ['numerator'] },
      ),
    },
    { title: 'RouteMirror', required: ['backendRef'] },
  ),
  extensionRef: describe("A filter of the provider's own.", localReference),
};

const pathModifier = object(
  'The new path.',
  {
    type: choice('Which of the other two fields is set.', ['ReplaceFullPath', 'ReplacePrefixMatch']),
    replaceFullPath: string('Takes the place of the whole path.'),
    replacePrefixMatch: string('Takes the place of the prefix that matched.'),
  },
  { title: 'RoutePathModifier', required: ['type'] },
);

const httpFilters = {
  ...commonFilters,
  requestRedirect: object('Answers with a redirect. What is left out stays as in the request.', {
    scheme: choice('The new scheme.', ['http', 'https']),
    hostname: string('The new host.'),
    port: int32('The new port.'),
    path: pathModifier,
    statusCode: integer('The HTTP status.', { enum: [301, 302], default: 302 }),
  }),
  urlRewrite: object('Changes the URL that the backend sees.', {
    hostname: string('The new host.'),
    path: pathModifier,
  }),
};

const matchType = choice('How to compare.', ['Exact', 'RegularExpression'], { default: 'Exact' });

const valueMatch = object(
  'A test of one named value.',
  { name: string('Its name.'), value: string('What to compare with.'), type: matchType },
  { title: 'RouteValueMatch', required: ['name', 'value'] },
);

const headers = list('Headers that must all match.', valueMatch);

const parentReference = reference('ParentReference', GATEWAY_GROUP, 'Gateway', {
  sectionName: string('One listener, by name.'),
  port: int32('Only the listeners on this port.'),
});

function routeSpec(
  kind: string,
  match: Record<string, Schema>,
  filterFields: Record<string, Schema>,
  ruleFields: Record<string, Schema> = {},
): Schema {
  const types = Object.keys(filterFields).map((name) => name.replace(/^url|^./, (start) => start.toUpperCase()));
  const filter = object(
    'One change to a request or its response.',
    { type: choice('Which of the other fields is set.', types), ...filterFields },
    { title: `${kind}Filter`, required: ['type'] },
  );
  const backend = reference(`${kind}Backend`, '', 'Service', {
    port,
    weight: int32('Its share of the requests.', { default: 1 }),
    filters: list('Filters for this backend only.', filter),
  });
  const rule = object(
    'Some requests, and where they go.',
    {
      name: string('What policies call it, as sectionName.'),
      matches: list(
        'A request must meet one of these. All requests, when left out.',
        object('Tests that must all pass.', match, { title: `${kind}Match` }),
      ),
      filters: list('Changes to make on the way.', filter),
      backendRefs: list('Where to send them.', backend),
      ...ruleFields,
    },
    { title: `${kind}Rule` },
  );
  return object(
    `The gateways, hosts and rules of a route.`,
    {
      parentRefs: list('The Gateways or listeners to attach to.', parentReference),
      hostnames: list("The hosts to serve. The listener's, when left out.", string()),
      rules: list('The rules.', rule),
    },
    { title: `${kind}Spec` },
  );
}

const httpRouteSpec = routeSpec(
  'HTTPRoute',
  {
    path: object('The path.', {
      type: choice('How to compare.', ['Exact', 'PathPrefix', 'RegularExpression'], { default: 'PathPrefix' }),
      value: string('What to compare with.', { default: '/' }),
    }),
    method: choice('The method.', ['GET', 'HEAD', 'POST', 'PUT', 'DELETE', 'CONNECT', 'OPTIONS', 'TRACE', 'PATCH']),
    headers,
    queryParams: list('Query parameters that must all match.', valueMatch),
  },
  httpFilters,
  {
    timeouts: object('Time limits, such as 10s.', {
      request: string('For the whole exchange with the client.'),
      backendRequest: string('For one attempt at a backend.'),
    }),
  },
);

const grpcRouteSpec = routeSpec(
  'GRPCRoute',
  {
    method: object('The call.', { service: string('Its service.'), method: string('Its method.'), type: matchType }),
    headers,
  },
  commonFilters,
);

const grantee = { group: string('The API group, empty for the core group.'), kind: string('The kind.') };

const referenceGrantSpec = object(
  'Who may refer to what in this namespace.',
  {
    from: list(
      'The objects that may refer.',
      object(
        undefined,
        { ...grantee, namespace: string('Their namespace.') },
        { required: ['group', 'kind', 'namespace'] },
      ),
    ),
    to: list(
      'What they may refer to.',
      object(
        undefined,
        { ...grantee, name: string('One object. All, when left out.') },
        { required: ['group', 'kind'] },
      ),
    ),
  },
  { title: 'ReferenceGrantSpec', required: ['from', 'to'] },
);

/** By kind. */
export const GATEWAY_SPECS: Readonly<Record<string, Schema>> = {
  Gateway: gatewaySpec,
  HTTPRoute: httpRouteSpec,
  GRPCRoute: grpcRouteSpec,
  ReferenceGrant: referenceGrantSpec,
};
