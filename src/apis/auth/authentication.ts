import { addedIn, boolean, integer, list, object, rules, type Schema, string } from '../schema';
import {
  credentials,
  credentialsRef,
  type Dialect,
  eitherOr,
  notBothFilled,
  oneMethod,
  ruleFields,
  secretSelector,
  selector,
  since,
  strictly,
  values,
} from './dialect';

function secrets(dialect: Dialect): Record<string, Schema> {
  return {
    selector: secretSelector(dialect),
    allNamespaces: boolean("Look in every namespace, and not only in the AuthConfig's (for a policy, Kuadrant's).", {
      default: false,
    }),
  };
}

export function apiKey(dialect: Dialect): Schema {
  const description = 'API keys, each in the api_key entry of a Secret.';
  return object(description, secrets(dialect), { title: 'ApiKeyAuthentication', required: ['selector'] });
}

const certificateSource = object(
  'Where to find the certificate, if not in the TLS handshake.',
  {
    xfccHeader: string("A header in Envoy's X-Forwarded-Client-Cert format."),
    clientCertHeader: string('A header in the format of RFC 9440.'),
    expression: string('A CEL expression that gives the URL-encoded PEM.'),
  },
  rules({
    'set at most one of xfccHeader, clientCertHeader and expression':
      'has(self.expression) ? !has(self.xfccHeader) && !has(self.clientCertHeader) : !has(self.xfccHeader) || !has(self.clientCertHeader)',
  }),
);

export function authenticationRule(dialect: Dialect): Schema {
  const methods = {
    oauth2Introspection: object(
      'Opaque OAuth 2.0 tokens, which their issuer is asked about.',
      {
        endpoint: string('The introspection URL.'),
        credentialsRef: credentialsRef(dialect),
        tokenTypeHint: string('The kind of token, access_token unless set.'),
      },
      { title: 'OAuth2Introspection', required: ['credentialsRef', 'endpoint'] },
    ),
    jwt: object(
      'JSON Web Tokens.',
      {
        issuerUrl: string('An OpenID Connect issuer, whose keys are found by discovery.'),
        ...since(dialect, { jwksUrl: string('The URL of the keys, for an issuer without discovery.') }),
        ttl: integer("Seconds between reloads of the issuer's configuration."),
      },
      {
        title: 'JwtAuthentication',
        ...since(dialect, rules({ 'set issuerUrl or jwksUrl, not both': notBothFilled('issuerUrl', 'jwksUrl') })),
      },
    ),
    apiKey: apiKey(dialect),
    x509: object(
      'Client certificates, signed by a CA whose certificate is in a Secret.',
      { ...secrets(dialect), ...since(dialect, { source: addedIn('1.5.0', certificateSource) }) },
      { title: 'X509Authentication', required: ['selector'] },
    ),
    kubernetesTokenReview: object("Tokens that the cluster's API server accepts.", {
      audiences: list('The audiences to accept. The requested host, unless set.', string()),
    }),
    anonymous: { description: 'Lets anyone in. Give it as {}.', type: 'object' } as const,
    plain: object(
      'An identity that the proxy has already verified.',
      { selector, ...since(dialect, { expression: string('A CEL expression that gives the identity.') }) },
      {
        ...(!dialect.cel && { required: ['selector'] }),
        ...strictly(
          dialect,
          rules({ 'set exactly one of selector and expression': eitherOr('selector', 'expression') }),
        ),
      },
    ),
  };
  return object(
    'One way to prove who is calling. Set one method.',
    {
      ...methods,
      credentials: credentials(dialect, 'Where the request carries its key or token.'),
      defaults: values(dialect, 'Fields to add to the identity where it lacks them.'),
      overrides: values(dialect, 'Fields to set on the identity in any case.'),
      ...ruleFields(dialect),
    },
    { title: 'AuthenticationRule', ...oneMethod(dialect, methods, ['credentials']) },
  );
}
