/** The tenant's namespace, and the bounds on what runs in it. */
import type { Part } from '../../tree/definition';
import { KEEP_ANNOTATIONS } from '../../core/keep';
import { selectorLabels } from '../../values/labels';
import { Phase } from '../../core/phase';
import * as v from '../../values';
import { monitoringIngress, tenantMonitor } from './monitor';
import { INSTANCE, KBS_PORT, POD_LABELS } from './names';
import { nvidiaEgress } from './nvidia';
import { above, largestDefault, type Measure, MEASURES, podTotal, SIDES, type Sizes, UNIT } from './resources';
import { shown, type Tenant } from './tenant';

const LARGER = { cpu: ['', 1000], memory: ['Gi', 1024] } as const;

export function podSecurityLabels(level: v.Val<string>): object {
  const prefix = 'pod-security.kubernetes.io';
  return { [`${prefix}/enforce`]: level, [`${prefix}/audit`]: level, [`${prefix}/warn`]: level };
}

function namespace({ options, objects, name, operated, guest }: Tenant): Part {
  const level = v.orElse(options.value('podSecurity'), v.when(operated, 'baseline', 'restricted'));
  return objects.part('namespace', Phase.POLICIES, {
    apiVersion: 'v1',
    kind: 'Namespace',
    name,
    labels: podSecurityLabels(level),
    annotations: KEEP_ANNOTATIONS,
    when: v.and(v.orElse(options.value('createNamespace'), true), v.not(guest)),
  });
}

/** As the API server would print it, so that GitOps tools see no drift. */
function canonical(amount: v.Val<number>, measure: Measure): v.Val<string> {
  const [larger, ratio] = LARGER[measure];
  const exact = v.text`${amount}${UNIT[measure]}`;
  const whole = v.quantity(exact, larger);
  return v.when(v.eq(v.mul(whole, ratio), amount), v.text`${whole}${larger}`, exact);
}

function quota({ options, objects, replicas, guest }: Tenant, sizes: Sizes): Part {
  const quota = options.section('resourceQuota');
  const when = v.and(v.orElse(quota.value('enabled'), true), v.not(guest));
  const given = quota.value('hard');
  // A pod counts until it has stopped, so in a rollout every old one may still count beside the new ones.
  const pods = v.add(v.mul(replicas, 2), 1);
  const needs = (key: string, perPod: v.Val<number>, unit: 'm' | 'Mi' | ''): void => {
    if (given === undefined) return;
    const [allowed, least] = [v.get(given, key) as v.Opt<string>, v.mul(perPod, v.add(replicas, 1))];
    quota.refuse(
      v.and(when, v.isSet(allowed), v.gt(least, v.quantity(allowed, unit))),
      `hard.${key}`,
      'leaves no room for the replicas and the one more pod of a rolling update',
      `Raise it to ${shown(v.text`${least}${unit}`, 'fit them')}, or lower resources or replicas.`,
    );
  };
  const ours: Record<string, v.Val<string>> = { pods: v.text`${pods}` };
  needs('pods', 1, '');
  needs('count/pods', 1, '');
  for (const side of SIDES) {
    for (const measure of MEASURES) {
      const total = podTotal(sizes, side, measure);
      // The old pods may be larger, and none stops until a new one is ready. A quota for the new size alone would
      // stall for good the rollout that lowers resources or leaves microservices.
      const largest = largestDefault(side, measure);
      const old = v.when(v.gt(total, largest), total, largest);
      const room = v.add(v.mul(old, replicas), v.mul(total, v.add(replicas, 1)));
      ours[`${side}.${measure}`] = canonical(v.named(`trustee.quota.${side}.${measure}`, room), measure);
      needs(`${side}.${measure}`, total, UNIT[measure]);
      if (side === 'requests') needs(measure, total, UNIT[measure]);
    }
  }
  const spec = { hard: given === undefined ? ours : v.merge(ours, given) };
  return objects.part('quota', Phase.POLICIES, { apiVersion: 'v1', kind: 'ResourceQuota', name: INSTANCE, spec, when });
}

function limitRange({ options, objects, guest }: Tenant, sizes: Sizes): Part {
  const range = options.section('limitRange');
  const when = v.and(v.orElse(range.value('enabled'), true), v.not(guest));
  const [min, max] = [v.unlessEmpty(range.value('min')), v.unlessEmpty(range.value('max'))];
  for (const { container, amounts, when: runs } of min === undefined && max === undefined ? [] : Object.values(sizes)) {
    for (const measure of MEASURES) {
      const [least, most] = [v.get(min, measure), v.get(max, measure)];
      range.refuse(
        v.and(when, runs, above(measure, least, amounts.requests[measure])),
        `min.${measure}`,
        `is above the request of the ${container} container, so no pod would be admitted`,
        `Lower it to ${shown(amounts.requests[measure], 'that request')}.`,
      );
      range.refuse(
        v.and(when, runs, v.isSet(most), above(measure, amounts.limits[measure], most)),
        `max.${measure}`,
        `is below the limit of the ${container} container, so no pod would be admitted`,
        `Raise it to ${shown(amounts.limits[measure], 'that limit')}.`,
      );
    }
  }
  const { requests, limits } = sizes.kbs.amounts;
  const spec = { limits: [{ type: 'Container', defaultRequest: requests, default: limits, min, max }] };
  return objects.part('limit-range', Phase.POLICIES, {
    apiVersion: 'v1',
    kind: 'LimitRange',
    name: INSTANCE,
    spec,
    when,
  });
}

const dnsPorts = (port: number): object[] => ['UDP', 'TCP'].map((protocol) => ({ protocol, port }));
const DNS = { ports: dnsPorts(53) };
/** A NetworkPolicy sees the port of the pod behind a Service, and OpenShift's DNS pods do not listen on 53. */
const OPENSHIFT_DNS = {
  to: [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'openshift-dns' } } }],
  ports: dnsPorts(5353),
};

function networkPolicy(tenant: Tenant, monitoring: v.Opt<object>): Part {
  const { options, stack, objects, operated } = tenant;
  const policy = options.section('networkPolicy');
  const egress = policy.value('egress');
  const dns = v.orElse(policy.value('dns'), true);
  const needed = [nvidiaEgress(tenant), v.when(dns, DNS), v.when(v.and(dns, stack.value('openshift')), OPENSHIFT_DNS)];
  const narrowed = v.concat<object>(egress, needed);
  return objects.part('network-policy', Phase.POLICIES, {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    name: INSTANCE,
    spec: {
      podSelector: { matchLabels: v.when(operated, POD_LABELS, selectorLabels(objects.identity)) },
      policyTypes: ['Ingress', 'Egress'],
      ingress: [{ from: policy.value('from'), ports: [{ protocol: 'TCP', port: KBS_PORT }] }, monitoring],
      egress: v.when(v.isSet(egress), v.unlessEmpty(narrowed), [{}]),
    },
    when: v.orElse(policy.value('enabled'), true),
  });
}

export function spaceParts(tenant: Tenant, sizes: Sizes): Part[] {
  const monitor = tenantMonitor(tenant);
  const policy = networkPolicy(tenant, monitoringIngress(tenant, monitor));
  return [namespace(tenant), quota(tenant, sizes), limitRange(tenant, sizes), policy, monitor];
}
