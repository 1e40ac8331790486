import { type Api, type Column, resource } from '../../../apis/api';
import { conditions, type Dialect, namedPattern } from '../../../apis/auth/dialect';
import { pipeline } from '../../../apis/auth/pipeline';
import { boolean, int64, list, map, object, type Schema, string } from '../../../apis/schema';
import { looseCondition, status } from '../../../apis/status';

const summary = {
  ready: boolean('Whether every host is served.'),
  hostsReady: list('The hosts that are served.', string()),
  numHostsReady: string('Served hosts out of all, such as 1/2.'),
  numIdentitySources: int64('The number of authentication rules.'),
  numMetadataSources: int64('The number of metadata rules.'),
  numAuthorizationPolicies: int64('The number of authorization rules.'),
  numResponseItems: int64('The number of success items.'),
  festivalWristbandEnabled: boolean('Whether it issues wristband tokens.'),
};

function column(name: string, type: Column['type'], field: keyof typeof summary, priority?: number): Column {
  return { name, type, jsonPath: `.status.summary.${field}`, priority };
}

const columns = [
  column('Ready', 'string', 'ready'),
  column('Hosts', 'string', 'numHostsReady'),
  column('Authentication', 'integer', 'numIdentitySources', 2),
  column('Metadata', 'integer', 'numMetadataSources', 2),
  column('Authorization', 'integer', 'numAuthorizationPolicies', 2),
  column('Response', 'integer', 'numResponseItems', 2),
  column('Wristband', 'boolean', 'festivalWristbandEnabled', 2),
];

function authConfig(dialect: Dialect): Schema {
  return resource('How Authorino protects some hosts. Kuadrant writes these from AuthPolicies.', {
    spec: object(
      'The hosts and their rules.',
      {
        hosts: list('The host names to protect. A wildcard may come first.', string()),
        when: conditions(dialect, 'Let the request through unchecked unless all of these pass.'),
        patterns: map('Named tests, for use as patternRef.', namedPattern),
        ...pipeline(dialect),
      },
      { title: 'AuthConfigSpec', required: ['hosts'] },
    ),
    status: status('AuthConfigStatus', {
      conditions: list('What Authorino last saw.', looseCondition),
      summary: object('The figures that kubectl get shows.', summary, { required: Object.keys(summary) }),
    }),
  });
}

export const authConfigApi: Api = {
  group: 'authorino.kuadrant.io',
  kind: 'AuthConfig',
  plural: 'authconfigs',
  versions: [
    {
      name: 'v1beta2',
      retired: true,
      before: { release: '1.4.5', was: { retired: false } },
      columns,
      schema: authConfig({ cel: false, strict: true }),
    },
    { name: 'v1beta3', columns, schema: authConfig({ cel: true, strict: true }) },
  ],
};
