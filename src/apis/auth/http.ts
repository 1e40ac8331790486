import { boolean, choice, list, map, object, rules, type Schema, string } from '../schema';
import { credentials, type Dialect, eitherOr, secretKey, since, strictly, value, values } from './dialect';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS', 'CONNECT', 'TRACE'];
const FORM = 'application/x-www-form-urlencoded';

const oauth2 = object(
  'Gets a token for the call with the client credentials grant.',
  {
    tokenUrl: string('The token endpoint.'),
    clientId: string("The client's id."),
    clientSecretRef: secretKey("The client's secret."),
    scopes: list('Scopes to ask for.', string()),
    extraParams: map('More parameters for the token request.', string()),
    cache: boolean('Reuse a token until it expires.', { default: true }),
  },
  { title: 'OAuth2Client', required: ['clientId', 'clientSecretRef', 'tokenUrl'] },
);

/** A request that Authorino sends. `more` is for a use that adds fields, and so needs a title of its own. */
export function httpCall(dialect: Dialect, description: string, more?: Pick<Schema, 'title' | 'properties'>): Schema {
  return object(
    description,
    {
      url: string('The URL, which may hold {paths} into the authorization JSON.'),
      ...since(dialect, { urlExpression: string('The URL, as a CEL expression.') }),
      method: choice('The HTTP method.', METHODS, { default: 'GET' }),
      headers: values(dialect, 'Headers to send.'),
      body: value(dialect, 'The whole body.'),
      bodyParameters: values(dialect, 'Fields to encode as the body.'),
      contentType: choice('How bodyParameters are encoded.', [FORM, 'application/json'], { default: FORM }),
      sharedSecretRef: secretKey('A secret to authenticate the call with.'),
      oauth2,
      credentials: credentials(dialect, 'Where the call carries its secret or token.'),
      ...more?.properties,
    },
    {
      title: more?.title ?? 'AuthHttpCall',
      ...(!dialect.cel && { required: ['url'] }),
      ...strictly(
        dialect,
        rules({
          'set exactly one of url and urlExpression': eitherOr('url', 'urlExpression'),
          'set body or bodyParameters, not both': '!(has(self.body) && has(self.bodyParameters))',
        }),
      ),
    },
  );
}
