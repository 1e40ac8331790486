import { dig, groupOf } from '../../core/manifest';
import { groupBy, inParallel, some } from '../collections';
import { CONFIG_MAP, CRD, LEASE, NAMESPACE, POD, REPLICA_SET, type Type } from '../objects';
import type { Session } from '../session';
import { resourceFor } from '../rollout/survey';
import { finding, type PreflightFinding } from './check';

/** Something that a command does to a kind. */
export interface Access {
  readonly type: Type;
  readonly verbs: readonly string[];
  readonly namespace?: string;
}

async function allowed({ cluster }: Session, resourceAttributes: object): Promise<boolean> {
  const answer = await cluster.transport.request({
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
    body: { spec: { resourceAttributes } },
    action: 'ask for our permissions',
  });
  return dig(answer, 'status', 'allowed') === true;
}

/** What an apply of the Plan takes, whatever is in the cluster. */
export function basicAccess({ plan, stateNamespace }: Session): Access[] {
  const workloads = plan.objects.filter(({ manifest }) => manifest.apiVersion === 'apps/v1');
  return [
    { type: NAMESPACE, verbs: ['get'] },
    { type: CRD, verbs: ['get'] },
    { type: LEASE, verbs: ['get', 'create', 'update', 'delete'], namespace: stateNamespace },
    { type: CONFIG_MAP, verbs: ['list', 'create', 'patch'], namespace: stateNamespace },
    ...plan.objects.map(({ manifest }) => ({ type: manifest, verbs: ['get'], namespace: manifest.metadata.namespace })),
    ...workloads.flatMap(({ manifest }) =>
      [POD, REPLICA_SET].map((type) => ({ type, verbs: ['list'], namespace: manifest.metadata.namespace })),
    ),
  ];
}

/** Asks the broadest questions first, so that an administrator of 200 tenants is asked one. */
export async function missingPermissions(session: Session, needs: readonly Access[]): Promise<PreflightFinding[]> {
  if (await allowed(session, { verb: '*', group: '*', resource: '*' })) return [];
  const { concurrency } = session.cluster;
  const findings: PreflightFinding[] = [];
  for (const accesses of groupBy(needs, ({ type }) => `${type.apiVersion} ${type.kind}`).values()) {
    const { type } = accesses[0] as Access;
    const resource = await resourceFor(session, type);
    if (!resource) continue;
    const about = { group: groupOf(type.apiVersion), resource: resource.plural };
    const denials = await inParallel(
      [...new Set(accesses.flatMap(({ verbs }) => verbs))],
      concurrency,
      async (verb) => {
        if (await allowed(session, { ...about, verb })) return [];
        const namespaces = new Set(
          accesses
            .filter(({ verbs }) => verbs.includes(verb))
            .map(({ namespace }) => (resource.namespaced && namespace) || ''),
        );
        const denied: { verb: string; namespace: string }[] = [];
        for (const namespace of namespaces) {
          if (!namespace || !(await allowed(session, { ...about, verb, namespace }))) denied.push({ verb, namespace });
        }
        return denied;
      },
    );
    const denied = denials.flat();
    if (denied.length === 0) continue;
    const verbs = [...new Set(denied.map(({ verb }) => verb))].join(', ');
    const where = denied.some(({ namespace }) => !namespace)
      ? 'cluster-wide'
      : `in ${some([...new Set(denied.map(({ namespace }) => namespace))])}`;
    const name = [about.resource, about.group].filter(Boolean).join('.');
    findings.push(
      finding(
        'error',
        undefined,
        `you lack permission to ${verbs} ${name} ${where}`,
        'Have that granted, or choose another identity with --context.',
      ),
    );
  }
  return findings;
}
