import { boolean, integer, list, object, rules, type Schema, string } from '../schema';
import {
  conditions,
  type Dialect,
  eitherOr,
  oneMethod,
  ruleFields,
  secretKey,
  since,
  strictly,
  value,
} from './dialect';
import { httpCall } from './http';

function opa(dialect: Dialect): Schema {
  return object(
    'A Rego policy, which grants access by its allow rule.',
    {
      rego: string('The policy, with no package line.'),
      externalPolicy: httpCall(dialect, 'Where to download the policy instead.', {
        title: 'OpaExternalPolicy',
        properties: { ttl: integer('Seconds between downloads.') },
      }),
      allValues: boolean('Give later rules the value of every Rego rule, which is slower.', { default: false }),
    },
    {
      title: 'OpaAuthorization',
      ...strictly(dialect, rules({ 'set exactly one of rego and externalPolicy': eitherOr('rego', 'externalPolicy') })),
    },
  );
}

function accessReview(dialect: Dialect): Schema {
  return object(
    "Asks the cluster's RBAC.",
    {
      user: value(dialect, 'The user to ask about.'),
      groups: list('Fixed groups of that user.', string(), { 'x-lifecycle': { replacedBy: 'authorizationGroups' } }),
      ...since(dialect, { authorizationGroups: value(dialect, 'The groups of that user.') }),
      resourceAttributes: object("The action to ask about. Without it, the request's path and method.", {
        group: value(dialect, 'The API group.'),
        resource: value(dialect, 'The resource, such as pods.'),
        subresource: value(dialect, 'The subresource.'),
        namespace: value(dialect, 'The namespace.'),
        name: value(dialect, "The object's name."),
        verb: value(dialect, 'The verb, such as get.'),
      }),
    },
    {
      title: 'SubjectAccessReviewAuthorization',
      ...strictly(
        dialect,
        rules({
          'set user, authorizationGroups or groups':
            'has(self.authorizationGroups) || has(self.user) || has(self.groups)',
          'groups may not be an empty list': '!has(self.groups) || size(self.groups) != 0',
        }),
      ),
    },
  );
}

function spiceDb(dialect: Dialect): Schema {
  const entity = (description: string): Schema =>
    object(description, { kind: value(dialect, 'Its type.'), name: value(dialect, 'Its id.') });
  return object(
    'Asks a SpiceDB server.',
    {
      endpoint: string('Its gRPC host and port.'),
      insecure: boolean('Connect without TLS.'),
      sharedSecretRef: secretKey('The token to connect with.'),
      subject: entity('Who acts.'),
      permission: value(dialect, 'The permission or relation to check.'),
      resource: entity('What is acted on.'),
    },
    { title: 'SpiceDbAuthorization', required: ['endpoint'] },
  );
}

export function authorizationRule(dialect: Dialect): Schema {
  const methods = {
    opa: opa(dialect),
    patternMatching: object(
      'Tests of the request and the identity.',
      { patterns: conditions(dialect, 'Access needs all of these to pass.') },
      { required: ['patterns'] },
    ),
    kubernetesSubjectAccessReview: accessReview(dialect),
    spicedb: spiceDb(dialect),
  };
  return object(
    'One check of what the caller may do. Set one method.',
    { ...methods, ...ruleFields(dialect) },
    { title: 'AuthorizationRule', ...oneMethod(dialect, methods) },
  );
}
