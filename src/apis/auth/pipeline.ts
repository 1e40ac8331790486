import { map, object, rules, type Schema, string } from '../schema';
import { authenticationRule } from './authentication';
import { authorizationRule } from './authorization';
import { credentialsRef, type Dialect, notBothFilled, oneMethod, ruleFields, since } from './dialect';
import { httpCall } from './http';
import { response } from './response';

function metadataRule(dialect: Dialect): Schema {
  const methods = {
    userInfo: object(
      "The caller's OpenID Connect UserInfo.",
      {
        identitySource: string('The name of the JWT authentication rule whose issuer to ask.'),
        ...since(dialect, { userInfoUrl: string('The endpoint, for an issuer without discovery.') }),
      },
      dialect.cel
        ? rules({ 'set identitySource or userInfoUrl, not both': notBothFilled('identitySource', 'userInfoUrl') })
        : { required: ['identitySource'] },
    ),
    uma: object(
      'Data about the requested resource, from a User-Managed Access server.',
      { endpoint: string("The server's base URL."), credentialsRef: credentialsRef(dialect) },
      { required: ['credentialsRef', 'endpoint'] },
    ),
    http: httpCall(dialect, 'The answer to an HTTP request.'),
  };
  return object(
    'One source of further facts. Set one method.',
    { ...methods, ...ruleFields(dialect) },
    { title: 'AuthMetadataRule', ...oneMethod(dialect, methods) },
  );
}

function callbackRule(dialect: Dialect): Schema {
  return object(
    'One notification.',
    // Not even AuthConfig checks the form of a callback's conditions.
    { http: httpCall(dialect, 'The request to send.'), ...ruleFields({ ...dialect, strict: false }) },
    { title: 'AuthCallbackRule', required: ['http'] },
  );
}

/** The five stages that Authorino takes a request through. */
export function pipeline(dialect: Dialect): Record<string, Schema> {
  return {
    authentication: map('Ways to identify the caller, by name. One must succeed.', authenticationRule(dialect)),
    metadata: map('Facts to fetch before deciding, by name.', metadataRule(dialect)),
    authorization: map('Checks of access, by name. All must pass.', authorizationRule(dialect)),
    response: response(dialect),
    callbacks: map('Requests to send after the decision, by name.', callbackRule(dialect)),
  };
}
