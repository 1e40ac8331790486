import { readManifests } from '../../../src/readers/manifests';

const POD = `
    serviceAccountName: default
    securityContext: { runAsUser: 1000, seccompProfile: { type: RuntimeDefault } }
    tolerations: [{ key: dedicated, operator: Equal, value: web, effect: NoSchedule }]
    topologySpreadConstraints: [{ maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway }]
    volumes:
      - { name: config, configMap: { name: web, items: [{ key: a, path: a.txt }] } }
      - { name: scratch, emptyDir: { sizeLimit: 1Gi } }
    containers:
      - name: web
        image: registry.example.com/web:1.0.0
        imagePullPolicy: Always
        ports: [{ name: http, containerPort: 8080, protocol: TCP }]
        env: [{ name: A, value: b }, { name: C, valueFrom: { secretKeyRef: { name: web, key: c } } }]
        envFrom: [{ configMapRef: { name: web } }]
        resources: { requests: { cpu: 100m }, limits: { cpu: 1, memory: 1Gi } }
        volumeMounts: [{ name: config, mountPath: /etc/web }]
        livenessProbe: { httpGet: { path: /, port: http }, periodSeconds: 5 }`;
const template = (more = ''): string => `template:\n  metadata: { labels: { app: web } }\n  spec:${more}${POD}`;
const indented = (text: string): string => text.replace(/^/gm, '  ');
const workload = (own: string): string =>
  `spec:\n${indented(`${own}\nselector: { matchLabels: { app: web } }\n${template()}`)}`;
const job = `spec:\n${indented(`backoffLimit: 2\n${template('\n    restartPolicy: Never')}`)}`;
const RBAC = 'rbac.authorization.k8s.io';

const BODIES: Record<string, string> = {
  'apps/v1 Deployment': workload('replicas: 2\nstrategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 25% } }'),
  'apps/v1 StatefulSet': workload('serviceName: web'),
  'apps/v1 DaemonSet': workload('updateStrategy: { type: OnDelete }'),
  'batch/v1 Job': job,
  'batch/v1 CronJob': `spec:\n  schedule: 0 3 * * *\n  jobTemplate:\n${indented(indented(job))}`,
  'v1 Service':
    'spec: { selector: { app: web }, ports: [{ name: a, port: 80, targetPort: http }, { name: b, port: 443, protocol: TCP }] }',
  'v1 ConfigMap': 'data: { a.txt: b }\nbinaryData: { c: ZA== }',
  'v1 Secret': 'type: kubernetes.io/tls\ndata: { tls.crt: YQ== }\nstringData: { tls.key: b }',
  'v1 ServiceAccount': 'automountServiceAccountToken: false\nimagePullSecrets: [{ name: pull }]',
  'v1 PersistentVolumeClaim': 'spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }',
  'policy/v1 PodDisruptionBudget': 'spec: { minAvailable: 1, selector: { matchLabels: { app: web } } }',
  'autoscaling/v2 HorizontalPodAutoscaler': `spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  minReplicas: 2
  maxReplicas: 4
  metrics: [{ type: Resource, resource: { name: cpu, target: { type: AverageValue, averageValue: 1 } } }]`,
  'networking.k8s.io/v1 Ingress': `spec:
  rules:
    - host: a.example.com
      http: { paths: [{ path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }] }`,
  'networking.k8s.io/v1 NetworkPolicy': `spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress: [{ from: [{ ipBlock: { cidr: 10.0.0.0/8 } }, { podSelector: {} }], ports: [{ port: 80, protocol: TCP }] }]`,
  [`${RBAC}/v1 Role`]: 'rules: [{ apiGroups: [""], resources: [pods], verbs: [get] }]',
  [`${RBAC}/v1 RoleBinding`]: `roleRef: { apiGroup: ${RBAC}, kind: Role, name: web }
subjects: [{ kind: ServiceAccount, name: web }, { kind: Group, name: team, apiGroup: ${RBAC} }]`,
};

/** Valid objects of the kinds that repositories mostly hold. */
export const BUILT_IN_SAMPLES: any[] = Object.entries(BODIES).map(([type, body]) => {
  const [apiVersion, kind] = type.split(' ');
  const text = `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: web, namespace: default }\n${body}\n`;
  return readManifests(text, type)[0]!.manifest;
});

/** A copy of the sample of a kind, after a change. */
export function sample(kind: string, change: (object: any) => unknown = () => undefined): any {
  const object = JSON.parse(JSON.stringify(BUILT_IN_SAMPLES.find((each) => each.kind === kind)));
  change(object);
  return object;
}
