import { type Api, type Column, conditionColumn, resource } from '../../apis/api';
import {
  anyJson,
  boolean,
  describe,
  int64,
  integer,
  list,
  map,
  object,
  rules,
  type Schema,
  string,
} from '../../apis/schema';
import { observedGeneration, plainConditions, status, timestamp } from '../../apis/status';

const group = 'kuadrant.io';

const secretRef = (description: string): Schema =>
  object(description, { name: string("The Secret's name.") }, { title: 'DNSSecretReference', required: ['name'] });
export const providerRef = secretRef("The Secret with the DNS provider's credentials, in the same namespace.");

const fixed = (field: string): Schema => rules({ [`${field} cannot be changed`]: 'oldSelf == self' });

export const delegate = boolean(
  'Leave publishing to a primary cluster, which holds the credentials. Fixed at creation.',
  fixed('delegate'),
);

export function delegationRules(provider: string): Record<string, string> {
  const on = (spec: string): string => `has(${spec}.delegate) && ${spec}.delegate`;
  return {
    'delegate cannot be turned on after creation': `has(oldSelf.delegate) || !(${on('self')})`,
    'delegate cannot be removed once it is true': `has(self.delegate) || !(${on('oldSelf')})`,
    [`set ${provider} or turn on delegate, not both`]: `!has(self.${provider}) || !(${on('self')})`,
  };
}

const probeFields = {
  path: string('The path to request, starting with / or ?.', {
    pattern: String.raw`^(?:\?|\/)[\w\-.~:\/?#\[\]@!$&'()*+,;=]+(?:[a-zA-Z0-9]|\/){1}$`,
  }),
  port: integer(
    'The port to connect to.',
    rules({
      'port must be 80, 443, or from 1024 to 49151': 'self == 80 || self == 443 || self > 1023 && self < 49152',
    }),
  ),
  protocol: string('HTTP or HTTPS.', rules({ 'protocol must be HTTP or HTTPS': "self == 'HTTPS' || self == 'HTTP'" })),
  interval: string('The time between probes, such as 30s.'),
  failureThreshold: integer(
    'Failures in a row that make an address unhealthy.',
    rules({ 'failureThreshold must be 1 or more': 'self >= 1' }),
  ),
  additionalHeadersRef: secretRef('A Secret whose entries are sent as headers.'),
};

export const healthCheck = object(
  'Probes each address, so that unhealthy ones are not published.',
  {
    ...probeFields,
    port: { ...probeFields.port, default: 443 },
    protocol: { ...probeFields.protocol, default: 'HTTPS' },
    interval: { ...probeFields.interval, default: '5m' },
    failureThreshold: { ...probeFields.failureThreshold, default: 5 },
  },
  { title: 'DNSHealthCheck' },
);

export const healthStatus = object(
  'The results of the health checks.',
  {
    conditions: plainConditions,
    probes: list(
      'One entry for each probe.',
      object(
        undefined,
        {
          id: string("The probe's id."),
          host: string('The host name that it asks for.'),
          ipAddress: string('The address that it connects to.'),
          synced: boolean('Whether it is up to date.'),
          conditions: plainConditions,
        },
        { required: ['host', 'id', 'ipAddress'] },
      ),
    ),
  },
  { title: 'DNSHealthStatus' },
);

const endpoint = object(
  'One DNS record set.',
  {
    dnsName: string('Its name.'),
    recordType: string('Its type, such as A or CNAME.'),
    targets: list('Its values.', string()),
    recordTTL: int64('Seconds for which resolvers may keep it.'),
    setIdentifier: string('Tells apart sets that share a name and a type.'),
    labels: map('Data kept with it in the registry.', string()),
    providerSpecific: list(
      'Settings for the provider, such as weight or geo-code.',
      object(undefined, { name: string('The setting.'), value: string('Its value.') }),
    ),
  },
  { title: 'DNSEndpoint' },
);

const HOST_PART = String.raw`(?:[\w\-.~:\/?#[\]@!$&'()*+,;=]+)`;

const recordSpec = object(
  'The records to publish, and where.',
  {
    rootHost: string('The name that all endpoints end in, which picks the zone. Fixed at creation.', {
      minLength: 1,
      maxLength: 255,
      pattern: String.raw`^${HOST_PART}\.${HOST_PART}$`,
      ...fixed('rootHost'),
    }),
    endpoints: list('The record sets.', endpoint, { minItems: 0 }),
    providerRef,
    delegate,
    ownerID: string("Marks these records as this object's. Derived from its UID unless set. Fixed at creation.", {
      minLength: 6,
      maxLength: 36,
      ...fixed('ownerID'),
    }),
    healthCheck,
  },
  {
    title: 'DNSRecordSpec',
    required: ['rootHost'],
    ...rules({
      'ownerID cannot be removed': '!(has(oldSelf.ownerID) && !has(self.ownerID))',
      'ownerID cannot be added after creation': '!(has(self.ownerID) && !has(oldSelf.ownerID))',
      ...delegationRules('providerRef'),
    }),
  },
);

const wide = (name: string, jsonPath: string): Column => ({ name, type: 'string', jsonPath, priority: 2 });

export const dnsRecordApi: Api = {
  group,
  kind: 'DNSRecord',
  plural: 'dnsrecords',
  versions: [
    {
      name: 'v1alpha1',
      columns: [
        conditionColumn('Ready'),
        conditionColumn('Healthy', { priority: 2 }),
        wide('Root Host', '.spec.rootHost'),
        wide('Owner ID', '.status.ownerID'),
        wide('Zone Domain', '.status.zoneDomainName'),
        wide('Zone ID', '.status.zoneID'),
      ],
      schema: resource('Records that dns-operator keeps in a DNS zone.', {
        spec: recordSpec,
        status: status('DNSRecordStatus', {
          conditions: plainConditions,
          observedGeneration,
          endpoints: list('What was last published.', endpoint),
          healthCheck: healthStatus,
          ownerID: string('The owner id in use.'),
          domainOwners: list('All owners that publish under the root host.', string()),
          providerRef: describe('The provider Secret in use.', providerRef),
          zoneID: string("The provider's id of the zone."),
          zoneDomainName: string("The zone's domain."),
          group: string('The failover group of the operator that handles it.'),
          activeGroups: string('The failover groups that are active.'),
          queuedAt: timestamp('When it was last taken up.'),
          validFor: string('How long until the provider is consulted again.'),
          writeCounter: int64('Writes in a row for one generation. A rising count means a conflict.'),
          remoteRecordStatuses: map('Its status in each primary cluster.', anyJson()),
        }),
      }),
    },
  ],
};

export const dnsHealthCheckProbeApi: Api = {
  group,
  kind: 'DNSHealthCheckProbe',
  plural: 'dnshealthcheckprobes',
  versions: [
    {
      name: 'v1alpha1',
      columns: [{ name: 'Healthy', type: 'boolean', jsonPath: '.status.healthy' }],
      schema: resource('The health check of one address. dns-operator makes these from DNSRecords.', {
        spec: object(
          'What to probe, and how often.',
          {
            address: string('The address to connect to.'),
            hostname: string('The Host header to send.'),
            allowInsecureCertificate: boolean('Accept a certificate that does not verify.'),
            ...probeFields,
          },
          { title: 'DNSHealthCheckProbeSpec' },
        ),
        status: status('DNSHealthCheckProbeStatus', {
          observedGeneration,
          healthy: boolean('Whether the address counts as healthy.'),
          consecutiveFailures: integer('How many probes in a row have failed.'),
          reason: string('Why the last one failed.'),
          status: integer('The HTTP status of the last one.'),
        }),
      }),
    },
  ],
};

export const APIS: readonly Api[] = [dnsRecordApi, dnsHealthCheckProbeApi];
