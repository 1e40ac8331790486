import { choice, int64, list, map, object, type Schema, string } from '../schema';
import { type Dialect, oneMethod, ruleFields, value, values } from './dialect';

const signingKey = object(
  undefined,
  {
    name: string('The Secret with the private key, as key.pem.'),
    algorithm: choice('How to sign.', ['ES256', 'ES384', 'ES512', 'RS256', 'RS384', 'RS512']),
  },
  { required: ['algorithm', 'name'] },
);

function successItem(dialect: Dialect): Schema {
  const methods = {
    wristband: object(
      'A JWT that Authorino signs.',
      {
        issuer: string("The token's iss claim."),
        signingKeyRefs: list('The first key signs, and all are published.', signingKey),
        customClaims: values(dialect, 'Claims to add.'),
        tokenDuration: int64("The token's lifetime in seconds."),
      },
      { title: 'Wristband', required: ['issuer', 'signingKeyRefs'] },
    ),
    json: object('A JSON object.', { properties: values(dialect, 'Its fields.') }, { required: ['properties'] }),
    plain: value(dialect, 'Plain text.'),
  };
  return object(
    'Data to pass on with an allowed request. Set one of plain, json and wristband.',
    { ...methods, key: string("The name to pass it under, if not the rule's own."), ...ruleFields(dialect) },
    { title: 'AuthSuccessItem', ...oneMethod(dialect, methods) },
  );
}

function denial(dialect: Dialect, description: string): Schema {
  return object(
    description,
    {
      code: int64('The HTTP status.', { minimum: 300, maximum: 599 }),
      message: value(dialect, 'The reason to give.'),
      headers: values(dialect, 'Headers to send.'),
      body: value(dialect, 'The body to send.'),
    },
    { title: 'AuthDenial' },
  );
}

export function response(dialect: Dialect): Schema {
  const [title, forFilters] = dialect.strict
    ? ['AuthConfigResponse', 'dynamicMetadata']
    : ['AuthPolicyResponse', 'filters'];
  return object(
    'What happens once the decision is made.',
    {
      unauthenticated: denial(dialect, 'The answer to an unknown caller, in place of a 401.'),
      unauthorized: denial(dialect, 'The answer to a caller without access, in place of a 403.'),
      success: object('What goes on with an allowed request.', {
        headers: map('Headers for the backend.', successItem(dialect)),
        [forFilters]: map('Data for later filters. Rate limits read it as auth.NAME.', successItem(dialect)),
      }),
    },
    { title },
  );
}
