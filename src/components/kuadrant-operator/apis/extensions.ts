import { type Api, resource } from '../../../apis/api';
import { POLICY_DIALECT } from './auth-policy';
import { credentials, notBothFilled } from '../../../apis/auth/dialect';
import { policyStatus, targetRef } from '../../../apis/policy';
import { rate } from './rate-limit-policy';
import { integer, list, map, object, rules, type Schema, string } from '../../../apis/schema';

function extensionApi(kind: string, description: string, fields: Record<string, Schema>, required: string): Api {
  const spec = object('The target, and what applies to it.', fields, {
    title: `${kind}Spec`,
    required: [required, 'targetRef'],
  });
  return {
    group: 'extensions.kuadrant.io',
    kind,
    plural: kind.toLowerCase().replace(/y$/, 'ies'),
    versions: [{ name: 'v1alpha1', schema: resource(description, { spec, status: policyStatus }) }],
  };
}

const filled = (field: string): string => `has(self.${field}) && size(self.${field}) != 0`;

const provider = object(
  'The identity provider.',
  {
    clientID: string('The id that this client has there.'),
    issuerURL: string("The provider's issuer URL, from which its keys are discovered."),
    jwksURL: string('The URL of its keys, for a provider without discovery.'),
    authorizationEndpoint: string('The URL of its login page.'),
    tokenEndpoint: string('The URL at which a code is traded for tokens.'),
    redirectURI: string("Where it sends the user back to. /auth/callback on the gateway's host, unless set."),
  },
  {
    title: 'OIDCProvider',
    required: ['clientID'],
    ...rules({
      'set issuerURL or jwksURL, not both': notBothFilled('issuerURL', 'jwksURL'),
      'jwksURL needs authorizationEndpoint and tokenEndpoint too': `${filled('tokenEndpoint')} && ${filled('authorizationEndpoint')} || !(${filled('jwksURL')})`,
    }),
  },
);

export const oidcPolicyApi = extensionApi(
  'OIDCPolicy',
  "Sends a browser through OpenID Connect's authorization code flow.",
  {
    targetRef: targetRef(['Gateway', 'HTTPRoute']),
    provider,
    auth: object('How the token is checked.', {
      claims: map('Claims that it must have, with these values.', string()),
      tokenSource: credentials(POLICY_DIALECT, 'Where the request carries it.'),
    }),
  },
  'provider',
);

export const tier = string("The plan's name, such as gold.");

export const planLimits = object(
  'How many requests the plan allows.',
  {
    daily: integer('In a day.'),
    weekly: integer('In a week.'),
    monthly: integer('In a month.'),
    yearly: integer('In a year.'),
    custom: list('In other windows.', rate),
  },
  { title: 'PlanLimits' },
);

const plan = object(
  'One plan.',
  { tier, predicate: string('A CEL test of whether the caller is on it.', { minLength: 1 }), limits: planLimits },
  { title: 'PlanTier', required: ['predicate', 'tier'] },
);

export const planPolicyApi = extensionApi(
  'PlanPolicy',
  'Sorts authenticated callers into plans, each with its own rate limits.',
  {
    targetRef: targetRef(['Gateway', 'HTTPRoute', 'GRPCRoute']),
    plans: list('The plans. A caller is on the first whose predicate holds.', plan),
  },
  'plans',
);

const labels = map('A CEL expression for each label.', string(), { minProperties: 1 });

export const telemetryPolicyApi = extensionApi(
  'TelemetryPolicy',
  "Adds labels to the rate limit metrics of a Gateway's traffic.",
  {
    targetRef: targetRef(['Gateway']),
    metrics: object(
      'Changes to the metrics.',
      { default: object('What applies to all of them.', { labels }, { required: ['labels'] }) },
      { required: ['default'] },
    ),
  },
  'metrics',
);
