import { ageColumn, type Api, type ApiVersion, type Column, conditionColumn, resource } from '../../../apis/api';
import { POLICY_DIALECT } from './auth-policy';
import { apiKey, authenticationRule } from '../../../apis/auth/authentication';
import { credentials } from '../../../apis/auth/dialect';
import { pipeline } from '../../../apis/auth/pipeline';
import { planLimits, tier } from './extensions';
import { localObjectReference } from '../../../apis/kubernetes';
import { targetRef } from '../../../apis/policy';
import {
  addedIn,
  before,
  boolean,
  choice,
  describe,
  integer,
  list,
  map,
  object,
  type Schema,
  string,
} from '../../../apis/schema';
import { conditions, observedGeneration, plainConditions, status, timestamp } from '../../../apis/status';

function portalApi(kind: string, schema: Schema, more?: Partial<ApiVersion>): Api {
  const plural = `${kind.toLowerCase()}s`;
  return { group: 'devportal.kuadrant.io', kind, plural, versions: [{ name: 'v1alpha1', schema, ...more }] };
}

/** An object in which every field is required, but for the `optional` ones. */
function record(description: string, fields: Record<string, Schema>, optional: string[] = [], title?: string): Schema {
  return object(description, fields, { title, required: Object.keys(fields).filter((key) => !optional.includes(key)) });
}

const name = string('Its name.');

// The portal was built against an AuthPolicy from before x509 had a source.
const authentication = authenticationRule(POLICY_DIALECT);
const discoveredAuthentication: Schema = {
  ...authentication,
  title: 'DiscoveredAuthenticationRule',
  properties: { ...authentication.properties, x509: describe('Client certificates.', apiKey(POLICY_DIALECT)) },
};

const productSpec = object(
  'The API, as the catalogue shows it.',
  {
    targetRef: targetRef(['HTTPRoute'], { sections: false }),
    displayName: string('Its name in the catalogue.'),
    description: string('What it does.'),
    version: string('Its version, such as v1.'),
    tags: list('Words to find it by.', string()),
    approvalMode: choice('Whether a request for a key waits for its owner.', ['automatic', 'manual'], {
      default: 'manual',
    }),
    publishStatus: choice('A draft is hidden from the catalogue.', ['Draft', 'Published'], { default: 'Draft' }),
    contact: object('Who to ask about it.', {
      team: string('The team.'),
      email: string('Their address.'),
      slack: string('Their Slack channel.'),
      url: string('Their page.'),
    }),
    documentation: object('Where to read about it.', {
      docsURL: string('The manual.'),
      openAPISpecURL: string('Its OpenAPI document, which the controller downloads.'),
      swaggerUI: string('A page for trying it out.'),
      gitRepository: string('Its source.'),
      techdocsRef: string("Its Backstage TechDocs location, such as 'dir:.'."),
    }),
  },
  { title: 'APIProductSpec', required: ['approvalMode', 'displayName', 'publishStatus', 'targetRef'] },
);

export const apiProductApi = portalApi(
  'APIProduct',
  resource("Lists an HTTPRoute in the developer portal's catalogue.", {
    spec: productSpec,
    status: status('APIProductStatus', {
      conditions,
      observedGeneration,
      discoveredAuthScheme: object("The rules of the route's AuthPolicy.", {
        ...pipeline(POLICY_DIALECT),
        authentication: map('Ways to identify the caller, by name.', discoveredAuthentication),
      }),
      discoveredPlans: list(
        "The plans of the route's PlanPolicy.",
        record('One plan.', { tier, limits: planLimits }, ['limits']),
      ),
      oidcDiscovery: record("What the JWT issuer's discovery gave.", {
        tokenEndpoint: string('Where to get a token.'),
      }),
      openapi: record(
        'The downloaded OpenAPI document.',
        {
          raw: string('Its text.'),
          lastSyncTime: timestamp('When it was downloaded.'),
          maxSizeUsed: integer('The size limit at that time.'),
        },
        ['maxSizeUsed'],
      ),
    }),
  }),
  { columns: [conditionColumn('Ready', { priority: 2 }), ageColumn] },
);

const application = {
  planTier: describe('The plan that is asked for.', tier),
  requestedBy: record(
    'Who asks.',
    {
      userId: string('Their user id.'),
      email: string('Their email address.', { pattern: String.raw`^[a-zA-Z0-9._%+-]+@[a-zA-Z0-9.-]+\.[a-zA-Z]{2,}$` }),
    },
    [],
    'APIKeyRequester',
  ),
  useCase: string('What the key is for.'),
};

const column = (title: string, field: string): Column => ({ name: title, type: 'string', jsonPath: `.spec.${field}` });

const keySpec = record(
  'The key, and what it is for.',
  {
    apiProductRef: record(
      'The APIProduct.',
      { name, namespace: addedIn('1.5.0', string('Its namespace, if it is another.')) },
      ['namespace'],
    ),
    secretRef: addedIn('1.5.0', describe('The Secret with the key, as api_key.', localObjectReference)),
    ...application,
  },
  ['useCase'],
  'APIKeySpec',
);

const keyStatus = {
  conditions: plainConditions,
  observedGeneration: addedIn('1.5.0', observedGeneration),
  apiHostname: string('The host to send requests to.'),
  limits: planLimits,
  authScheme: object('How the key is checked.', {
    authenticationSpec: apiKey(POLICY_DIALECT),
    credentials: credentials(POLICY_DIALECT, 'Where to put the key in a request.'),
  }),
};

/** In Kuadrant 1.4 the controller makes the key itself, and the approval is a part of the status. */
const reviewStatus = {
  phase: choice('Where the request stands.', ['Pending', 'Approved', 'Rejected']),
  reviewedBy: string('Who decided.'),
  reviewedAt: timestamp('When, in RFC 3339.'),
  canReadSecret: boolean('Whether the portal may still show the key.', { default: true }),
  secretRef: record('The Secret that the controller made.', { name, key: string('The entry with the key.') }),
};

const keyColumns = [
  column('API', 'apiProductRef.name'),
  column('Plan', 'planTier'),
  column('User', 'requestedBy.userId'),
  ageColumn,
];

export const apiKeyApi: Api = {
  ...portalApi(
    'APIKey',
    resource("A consumer's key for an APIProduct, which works once it is approved.", {
      spec: { ...keySpec, ...before('1.5.0', { required: ['apiProductRef', ...Object.keys(application)] }) },
      status: {
        ...status('APIKeyStatus', keyStatus),
        ...before('1.5.0', { properties: { ...keyStatus, ...reviewStatus } }),
      },
    }),
    {
      columns: [conditionColumn('Approved'), ...keyColumns],
      before: {
        release: '1.5.0',
        was: { columns: [{ name: 'Phase', type: 'string', jsonPath: '.status.phase' }, ...keyColumns] },
      },
    },
  ),
  shortNames: ['apik'],
};

export const apiKeyRequestApi = portalApi(
  'APIKeyRequest',
  resource("An APIKey as the product's owner sees it. The controller makes these.", {
    spec: record(
      'What is asked for.',
      {
        apiKeyRef: record("The consumer's APIKey.", { name, namespace: string('Its namespace.') }),
        apiProductRef: record('The APIProduct, in this namespace.', { name }),
        ...application,
      },
      [],
      'APIKeyRequestSpec',
    ),
    status: status('APIKeyRequestStatus', { conditions: plainConditions }),
  }),
);

export const apiKeyApprovalApi = portalApi(
  'APIKeyApproval',
  resource("An owner's answer to an APIKeyRequest.", {
    spec: record(
      'The decision.',
      {
        apiKeyRequestRef: record('The APIKeyRequest, in this namespace.', { name }),
        approved: boolean('True grants the key, and false denies it.'),
        reviewedBy: string('Who decided.'),
        reviewedAt: timestamp('When, in RFC 3339.'),
        reason: string('Why, in short.'),
        message: string('Why, at length.'),
      },
      ['reason', 'message'],
      'APIKeyApprovalSpec',
    ),
    status: status('APIKeyApprovalStatus', { conditions: plainConditions, observedGeneration }),
  }),
);
