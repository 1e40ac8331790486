import { type Api, resource } from '../../../apis/api';
import { policyColumns, policyLabels, targetRef } from '../../../apis/policy';
import { boolean, int32, integer, list, map, object, rules, string } from '../../../apis/schema';
import { observedGeneration, plainConditions, status } from '../../../apis/status';
import { delegate, delegationRules, healthCheck, healthStatus, providerRef } from '../../dns-operator/apis';

const policySpec = object(
  'The Gateway, and how its host names are published.',
  {
    targetRef: targetRef(['Gateway']),
    providerRefs: list("One provider. Without it, the namespace's default provider Secret.", providerRef, {
      maxItems: 1,
    }),
    delegate,
    healthCheck,
    loadBalancing: object(
      'Shares traffic with the gateways of other clusters.',
      {
        geo: string("The region that this gateway serves, in the provider's own codes.", { minLength: 2 }),
        defaultGeo: boolean('Also serve the clients that are in no listed region.'),
        weight: integer('Its share of the traffic within the region.', { default: 120 }),
      },
      { title: 'DNSLoadBalancing', required: ['defaultGeo', 'geo', 'weight'] },
    ),
    excludeAddresses: list('Addresses, CIDR ranges or host names not to publish.', string(), { maxItems: 20 }),
  },
  { title: 'DNSPolicySpec', required: ['targetRef'], ...rules(delegationRules('providerRefs')) },
);

export const dnsPolicyApi: Api = {
  group: 'kuadrant.io',
  kind: 'DNSPolicy',
  plural: 'dnspolicies',
  labels: policyLabels('direct'),
  versions: [
    {
      name: 'v1',
      columns: policyColumns('TargetRef', ['SubResourcesHealthy']),
      schema: resource("Publishes DNS records for the host names of a Gateway's listeners.", {
        spec: policySpec,
        status: status('DNSPolicyStatus', {
          conditions: plainConditions,
          observedGeneration,
          healthCheck: healthStatus,
          recordConditions: map('The conditions of each record, by host name.', plainConditions),
          totalRecords: int32('How many DNSRecords it has made.'),
        }),
      }),
    },
  ],
};
