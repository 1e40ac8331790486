// A component as a library of your own would ship it. It uses only what cdk8s-umbrella exports.
import * as kplus from 'cdk8s-plus-28';
import { CustomComponent, type CustomComponentSettings, exposeValue, Phase, Resource } from 'cdk8s-umbrella';
import type { Construct } from 'constructs';

const VERSION = 'v1.2.0';
const GROUP = 'platform.example.com';

export interface QuotaOperatorProps extends CustomComponentSettings {
  /** @default 1 */
  readonly replicas?: number;
}

/** An operator that starts a meter for each Quota resource. */
export class QuotaOperator extends CustomComponent {
  readonly deployment: kplus.Deployment;

  constructor(scope: Construct, id: string, props: QuotaOperatorProps = {}) {
    super(scope, id, {
      ...props,
      name: 'quota-operator',
      version: VERSION,
      phase: Phase.EXTENSIONS,
      health: [{ group: GROUP, kind: 'Quota', version: 'v1', conditions: [{ type: 'Ready', failed: ['Invalid'] }] }],
    });

    // A plain manifest.
    new Resource(this, 'crd', {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `quotas.${GROUP}` },
      spec: {
        group: GROUP,
        scope: 'Namespaced',
        names: { kind: 'Quota', plural: 'quotas' },
        versions: [
          {
            name: 'v1',
            served: true,
            storage: true,
            subresources: { status: {} },
            schema: {
              openAPIV3Schema: {
                type: 'object',
                properties: {
                  spec: { type: 'object', properties: { requestsPerMonth: { type: 'integer' } } },
                  status: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
                },
              },
            },
          },
        ],
      },
    });

    // Objects of cdk8s-plus.
    const metadata = { name: 'quota-operator' };
    const serviceAccount = new kplus.ServiceAccount(this, 'account', { metadata });
    const role = new kplus.ClusterRole(this, 'role', { metadata });
    role.allowReadWrite(
      kplus.ApiResource.custom({ apiGroup: GROUP, resourceType: 'quotas' }),
      kplus.ApiResource.custom({ apiGroup: GROUP, resourceType: 'quotas/status' }),
      kplus.ApiResource.DEPLOYMENTS,
    );
    new kplus.ClusterRoleBinding(this, 'binding', { metadata, role }).addSubjects(serviceAccount);

    this.deployment = new kplus.Deployment(this, 'deployment', {
      metadata,
      replicas: exposeValue(this, 'quotaOperator.replicas', {
        default: props.replicas ?? 1,
        minimum: 0,
        description: 'How many pods of quota-operator to run.',
      }),
      serviceAccount,
      automountServiceAccountToken: true,
      // The selector that cdk8s-plus makes comes from the construct's path, so it would change if that did.
      select: false,
      containers: [
        {
          name: 'manager',
          image: `registry.example.com/platform/quota-operator:${VERSION}`,
          securityContext: {
            capabilities: { drop: [kplus.Capability.ALL] },
            seccompProfile: { type: kplus.SeccompProfileType.RUNTIME_DEFAULT },
          },
          envVariables: {
            RELATED_IMAGE_METER: kplus.EnvValue.fromValue(`registry.example.com/platform/quota-meter:${VERSION}`),
          },
        },
      ],
    });
    // Its pods get this label from the component.
    this.deployment.select(kplus.LabelSelector.of({ labels: { 'app.kubernetes.io/name': 'quota-operator' } }));
  }
}
