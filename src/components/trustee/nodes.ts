/** Keeps the pod on nodes that upstream's images are built for. */
import type { WorkloadOptions } from '../../../imports/options';
import * as v from '../../values';
import type { Tenant } from './tenant';

const ARCH = 'kubernetes.io/arch';
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

interface Placement {
  readonly nodeSelector?: v.Opt<Record<string, string>>;
  readonly affinity?: v.Opt<WorkloadOptions['affinity']>;
}

/** Whoever names an architecture, or replaces every image, may have a build of their own, and is left to it. */
export function onSupportedNodes(
  { options, stack, microservices, trustAuthority }: Tenant,
  placement: Placement,
): object {
  const values = v.when(trustAuthority, ['amd64'], ['amd64', 's390x']);
  const supported = { key: ARCH, operator: 'In', values };
  const sidecars = (['attestationService', 'rvps'] as const).map((key) => v.isSet(options.section(key).value('image')));
  const ownImages = v.and(v.isSet(options.value('image')), v.or(v.not(microservices), v.and(...sidecars)));
  const selected = v.get(placement.nodeSelector, ARCH);
  options.warn(
    v.and(
      v.isSet(selected),
      v.not(v.includes(values, selected)),
      v.not(v.or(ownImages, v.isSet(stack.value('containerRegistry')))),
    ),
    'nodeSelector',
    'selects an architecture that Trustee has no image for',
    'Select amd64, or set image to a build of your own.',
  );

  const nodeAffinity = v.get(placement.affinity, 'nodeAffinity');
  // A node needs to match only one term, so each of them must say it.
  const terms = v.each(v.get(v.get(nodeAffinity, REQUIRED), 'nodeSelectorTerms'), (term) => {
    const expressions = v.get(term, 'matchExpressions');
    const keys = v.each(expressions, (expression) => v.get(expression, 'key'));
    return v.merge(term, {
      matchExpressions: v.concat<object>(expressions, [v.when(v.not(v.includes(keys, ARCH)), supported)]),
    });
  });
  const required = { nodeSelectorTerms: v.orElse(v.unlessEmpty(terms), [{ matchExpressions: [supported] }]) };
  const narrowed = v.merge(placement.affinity, { nodeAffinity: v.merge(nodeAffinity, { [REQUIRED]: required }) });
  const affinity = v.when(v.or(ownImages, v.isSet(selected)), placement.affinity, narrowed);
  return { ...placement, affinity: v.named('trustee.affinity', affinity) };
}
