import { dig, displayName } from '../../core/manifest';
import { groupBy, some } from '../collections';
import { CRD, is, label, NAMESPACE, ref, textAt } from '../objects';
import { controlPlaneOf } from '../ownership/control-plane';
import { isLater, resourceFor } from '../rollout/survey';
import { finding, type PreflightFinding, type PreflightCheck } from './check';

export const OLDEST_KUBERNETES = '1.28';

export const kubernetesVersion: PreflightCheck = {
  id: 'kubernetes-version',
  async run({ cluster }) {
    const answer = await cluster.transport.request({ method: 'GET', path: '/version', action: 'read the version' });
    const version = /\d+\.\d+/.exec(textAt(answer, 'gitVersion') ?? '')?.[0];
    if (!version || !isLater(OLDEST_KUBERNETES, version)) return [];
    return [
      finding(
        'error',
        undefined,
        `the cluster runs Kubernetes ${version}`,
        `Upgrade it to ${OLDEST_KUBERNETES} or later.`,
      ),
    ];
  },
};

export const missingApi: PreflightCheck = {
  id: 'missing-api',
  async run(session, { items }) {
    const { plan, cluster } = session;
    const needs = plan.components.flatMap((component) => [
      ...(component.requires ?? []).map((requirement) => ({ ...requirement, by: component.name })),
      ...(component.crds?.length
        ? [
            {
              name: 'its own CRDs',
              anyOf: [component.crds],
              by: component.name,
              optionalFor: undefined,
              remedy: `Install them, or set crds.enabled to true${dig(component.options, 'crds', 'enabled') === false ? ` in the options of ${component.name}` : ''}.`,
            },
          ]
        : []),
    ]);
    const planned = new Set(
      items.filter(({ manifest }) => is(manifest, CRD)).map(({ manifest }) => manifest.metadata.name),
    );
    for (const { crd } of controlPlaneOf(plan)?.apis ?? []) planned.add(crd);
    const wanted = new Set(needs.flatMap(({ anyOf }) => anyOf.flat()).filter((name) => !planned.has(name)));
    const present = await cluster.creationTimes([...wanted].map((name) => ref(CRD, name)));
    const lacks = (names: readonly string[]) => names.filter((name) => wanted.has(name) && !present.has(name));

    const findings: PreflightFinding[] = [];
    const unmet = needs.filter(({ anyOf }) => anyOf.every((names) => lacks(names).length > 0));
    for (const [need] of groupBy(unmet, ({ by, name, optionalFor }) => `${by} ${name} ${optionalFor}`).values()) {
      if (!need) continue;
      const absent = `there is no CRD ${need.anyOf.map((names) => some(lacks(names), 3)).join('; nor ')}`;
      const message = need.optionalFor
        ? `without ${need.name}, ${need.by} lacks ${need.optionalFor}`
        : `${need.by} needs ${need.name}`;
      findings.push(finding(need.optionalFor ? 'warning' : 'error', undefined, `${message}: ${absent}`, need.remedy));
    }
    for (const [type, [item]] of groupBy(items, ({ manifest }) => `${manifest.kind} in ${manifest.apiVersion}`)) {
      if (!item || (await resourceFor(session, item.manifest))) continue;
      findings.push(
        finding('error', item, `the cluster serves no ${type}`, 'Install its CRD first, or add that to the stack.'),
      );
    }
    return findings;
  },
};

export const namespaces: PreflightCheck = {
  id: 'namespace',
  async run({ cluster, stateNamespace }, { items, namespaces }) {
    const planned = new Map(
      items.filter(({ manifest }) => is(manifest, NAMESPACE)).map((item) => [item.manifest.metadata.name, item]),
    );
    const findings: PreflightFinding[] = [];
    for (const [name, [item]] of groupBy(items, ({ manifest }) => manifest.metadata.namespace)) {
      if (!name) continue;
      const live = namespaces.get(name);
      if (live?.metadata.deletionTimestamp) {
        findings.push(finding('error', `Namespace ${name}`, 'is being deleted', 'Wait until it is gone.'));
      } else if (!live && !planned.has(name)) {
        findings.push(
          finding('error', item, `there is no namespace ${name}`, 'Create it, or let the stack create it.'),
        );
      }
    }
    for (const item of planned.values()) {
      const unset = Object.entries(item.manifest.metadata.labels ?? {}).filter(
        ([key, value]) => key.startsWith('pod-security.') && label(item.live, key) !== value,
      );
      if (item.action !== 'leave' || unset.length === 0) continue;
      const command = `kubectl label --overwrite namespace ${item.manifest.metadata.name} ${unset.map((pair) => pair.join('=')).join(' ')}`;
      findings.push(
        finding(
          'warning',
          item,
          'was there before, so it is left as it is, without our Pod Security labels',
          `Run: ${command}`,
        ),
      );
    }
    if (stateNamespace !== 'default' && !(await cluster.get(ref(NAMESPACE, stateNamespace)))) {
      findings.push(
        finding('error', `Namespace ${stateNamespace}`, 'does not exist, and is to hold the inventory', 'Create it.'),
      );
    }
    return findings;
  },
};

export const podSecurity: PreflightCheck = {
  id: 'pod-security',
  run({ plan }, { items, namespaces }) {
    const ENFORCE = 'pod-security.kubernetes.io/enforce';
    const planned = items.filter(({ manifest, action }) => is(manifest, NAMESPACE) && action !== 'leave');
    const levels = new Map(planned.map(({ manifest }) => [manifest.metadata.name, label(manifest, ENFORCE)]));
    return plan.components
      .flatMap(({ operands = [] }) => operands)
      .filter(
        ({ restricted, namespace }) =>
          !restricted && (levels.get(namespace) ?? label(namespaces.get(namespace), ENFORCE)) === 'restricted',
      )
      .map(({ name, namespace }) =>
        finding(
          'error',
          `Namespace ${namespace}`,
          `enforces Pod Security restricted, which refuses the pods that an operator makes for ${name}`,
          `Run: kubectl label --overwrite namespace ${namespace} ${ENFORCE}=baseline`,
        ),
      );
  },
};

// The ids of these two are released, and name the first component that had the trait.
export const secondSingleton: PreflightCheck = {
  id: 'second-kuadrant',
  async run({ cluster, plan }, { items }) {
    const findings: PreflightFinding[] = [];
    for (const { singleton } of plan.components) {
      const ours = singleton && items.find(({ manifest }) => is(manifest, singleton));
      for (const other of ours ? await cluster.list(ours.manifest) : []) {
        const { namespace, uid } = other.metadata;
        if (uid === ours?.live?.metadata.uid) continue;
        findings.push(
          finding(
            'error',
            displayName(other),
            `is already in the cluster, and only the oldest ${other.kind} counts`,
            namespace === ours?.manifest.metadata.namespace
              ? 'Delete the ones that are not in use.'
              : `Set resourceNamespace to ${namespace} in the stack, then run umbrella migrate to take it over.`,
          ),
        );
      }
    }
    return findings;
  },
};

export const rivalInstall: PreflightCheck = {
  id: 'self-managed-kuadrant',
  async run({ cluster, plan }, _survey, mode) {
    const plane = controlPlaneOf(plan)?.resource;
    if (plane && mode === 'migrate' && !(await cluster.resource(plane))) {
      const message = `the stack is ${plan.version}, which takes the other operators over, and a takeover cannot also be that upgrade`;
      const remedy =
        'Migrate with the version that the cluster runs. Then switch to the release, and run umbrella apply.';
      return [finding('error', undefined, message, remedy)];
    }
    const conflicts = new Map(
      plan.components.flatMap(({ conflicts = [] }) => conflicts).map((each) => [each.crd, each]),
    );
    const present = await cluster.creationTimes([...conflicts.keys()].map((name) => ref(CRD, name)));
    return [...conflicts.values()]
      .filter(({ crd }) => present.has(crd))
      .map(({ crd, reason, remedy }) => finding('error', displayName(ref(CRD, crd)), reason, remedy));
  },
};
