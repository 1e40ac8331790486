import { boolean, choice, list, object, string } from '../../apis/schema';
import { dnsLabel, duration } from '../../options/schema/names';
import { crds, enabledWithKuadrant, operator } from '../../options/schema/workload';

export const dnsOperatorSchema = object(
  'dns-operator, which publishes the records of DNSPolicies.',
  {
    enabled: enabledWithKuadrant('dns-operator'),
    crds,
    ...operator,
    providers: list(
      'The DNS providers to load.',
      choice(undefined, ['aws', 'azure', 'google', 'coredns', 'endpoint', 'inmemory']),
      { 'x-default': 'all but inmemory' },
    ),
    watchNamespaces: list('The namespaces whose DNSRecords it serves.', dnsLabel(), { 'x-default': 'all' }),
    delegationRole: choice("A primary also publishes other clusters' records.", ['primary', 'secondary'], {
      default: 'primary',
    }),
    group: string('The failover group that this cluster belongs to.'),
    clusterSecretNamespace: dnsLabel("Where other clusters' kubeconfig Secrets are.", { 'x-default': 'its own' }),
    clusterSecretLabel: string('The label on those Secrets. They need the default label as well.', {
      default: 'kuadrant.io/multicluster-kubeconfig',
    }),
    enableProbes: boolean('Run DNS health checks.', { default: true }),
    insecureHealthChecks: boolean('Let health checks accept any certificate.', { default: true }),
    minRequeueTime: duration('The shortest time between two checks of a record.', { default: '5s' }),
    maxRequeueTime: duration('The longest time between two checks of a record.', { default: '15m' }),
    validFor: duration('How long a checked record is trusted.', { default: '14m' }),
  },
  { title: 'DnsOperatorOptions' },
);
