import { boolean, choice, describe, int32, int64, intOrString, list, map, object, type Schema, string } from './schema';

const atomicList: Schema = { 'x-kubernetes-list-type': 'atomic' };
const atomicMap: Schema = { 'x-kubernetes-map-type': 'atomic' };
const strings = (description: string): Schema => list(description, string(), atomicList);

const decimal = String.raw`(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))`;

export const quantity = intOrString('An amount, such as 500m or 1Gi.', {
  title: 'Quantity',
  pattern: `^${decimal}(([KMGTPE]i)|[numkMGTPE]|([eE]${decimal}))?$`,
  'x-expected': 'a quantity, such as 500m, 2 or 1Gi',
});

export const localObjectReference = object(
  'An object in the same namespace.',
  { name: string("The object's name.", { default: '' }) },
  { title: 'LocalObjectReference', ...atomicMap },
);

const requirement = object(
  'A test of one key.',
  {
    key: string('The key to test.'),
    operator: string('In, NotIn, Exists or DoesNotExist. Node selectors also take Gt and Lt.'),
    values: strings('What to compare with. Leave it out for Exists and DoesNotExist.'),
  },
  { title: 'SelectorRequirement', required: ['key', 'operator'] },
);

export const labelSelector = object(
  'Selects objects by their labels. An empty selector takes all of them.',
  {
    matchExpressions: list('Tests that must all pass.', requirement, atomicList),
    matchLabels: map('Labels that must all be present, with these values.', string()),
  },
  { title: 'LabelSelector', ...atomicMap },
);

const nodeSelectorTerm = object(
  'Nodes that pass all of these tests.',
  {
    matchExpressions: list("Tests of the node's labels.", requirement, atomicList),
    matchFields: list("Tests of the node's fields.", requirement, atomicList),
  },
  { title: 'NodeSelectorTerm', ...atomicMap },
);

const podAffinityTerm = object(
  'A set of pods, and what counts as being near them.',
  {
    labelSelector: describe('Selects the pods.', labelSelector),
    matchLabelKeys: strings('Labels whose values those pods must share with this one.'),
    mismatchLabelKeys: strings('Labels whose values must differ from those of this pod.'),
    namespaceSelector: describe('Selects further namespaces to look in.', labelSelector),
    namespaces: strings("Namespaces to look in. With no namespaceSelector either, the pod's own."),
    topologyKey: string('Nodes with the same value of this label count as one place.'),
  },
  { title: 'PodAffinityTerm', required: ['topologyKey'] },
);

function preferences(title: string, field: string, term: Schema): Schema {
  const weight = int32('How much this counts, from 1 to 100.');
  const item = object('A wish and its weight.', { [field]: term, weight }, { title, required: [field, 'weight'] });
  return list('Wishes: the node with the highest total weight wins.', item, atomicList);
}

const podAffinity = object(
  'Placement relative to other pods.',
  {
    preferredDuringSchedulingIgnoredDuringExecution: preferences(
      'WeightedPodAffinityTerm',
      'podAffinityTerm',
      podAffinityTerm,
    ),
    requiredDuringSchedulingIgnoredDuringExecution: list('Terms that must all hold.', podAffinityTerm, atomicList),
  },
  { title: 'PodAffinity' },
);

export const affinity = object(
  'Rules for where pods are scheduled.',
  {
    nodeAffinity: object(
      'Which nodes to run on.',
      {
        preferredDuringSchedulingIgnoredDuringExecution: preferences(
          'PreferredSchedulingTerm',
          'preference',
          nodeSelectorTerm,
        ),
        requiredDuringSchedulingIgnoredDuringExecution: object(
          'The only nodes that may be used.',
          { nodeSelectorTerms: list('A node must match at least one of these.', nodeSelectorTerm, atomicList) },
          { title: 'NodeSelector', required: ['nodeSelectorTerms'], ...atomicMap },
        ),
      },
      { title: 'NodeAffinity' },
    ),
    podAffinity: describe('Pods to run near.', podAffinity),
    podAntiAffinity: describe('Pods to stay away from.', podAffinity),
  },
  { title: 'Affinity' },
);

export const resourceRequirements = object(
  "A container's CPU, memory and other resources.",
  {
    claims: list(
      "The pod's resource claims that the container uses.",
      object(
        undefined,
        { name: string("An entry of the pod's resourceClaims."), request: string('One request of that claim.') },
        { required: ['name'] },
      ),
      { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] },
    ),
    limits: map('The most that it may use, by resource.', quantity),
    requests: map('What is reserved for it, by resource.', quantity),
  },
  { title: 'ResourceRequirements' },
);

export const toleration = object(
  'Lets a pod run on nodes with a matching taint.',
  {
    key: string("The taint's key. Leave it out, with operator Exists, to match every taint."),
    operator: choice('Equal compares the value, and Exists takes any.', ['Equal', 'Exists']),
    value: string("The taint's value."),
    effect: choice('The effect to tolerate. All, when left out.', ['NoSchedule', 'PreferNoSchedule', 'NoExecute']),
    tolerationSeconds: int64('How long the pod stays after a NoExecute taint appears.'),
  },
  { title: 'Toleration' },
);

export const topologySpreadConstraint = object(
  'Spreads pods over zones, nodes or other domains.',
  {
    maxSkew: int32('The largest allowed difference in pod count between domains.', { minimum: 1 }),
    topologyKey: string('The node label whose values are the domains.'),
    whenUnsatisfiable: choice('What to do with a pod that would break the spread.', [
      'DoNotSchedule',
      'ScheduleAnyway',
    ]),
    labelSelector: describe('The pods to count.', labelSelector),
    matchLabelKeys: strings('Count only pods that share the values of these labels.'),
    minDomains: int32('The fewest domains to spread over.', { minimum: 1 }),
    nodeAffinityPolicy: choice("Whether the pod's node affinity narrows the domains.", ['Honor', 'Ignore']),
    nodeTaintsPolicy: choice('Whether taints narrow the domains.', ['Honor', 'Ignore']),
  },
  { title: 'TopologySpreadConstraint', required: ['maxSkew', 'topologyKey', 'whenUnsatisfiable'] },
);

const keyOf = (kind: string): Schema =>
  object(
    `One key of a ${kind} in the same namespace.`,
    {
      name: string(`The ${kind}'s name.`),
      key: string('The key to read.'),
      optional: boolean('Start even when it is missing.'),
    },
    { required: ['name', 'key'] },
  );

export const envVar = object(
  'An environment variable.',
  {
    name: string("The variable's name.", { minLength: 1 }),
    value: string('Its value. $(OTHER) stands for a variable that comes before it.'),
    valueFrom: object(
      'Where to read the value instead.',
      {
        configMapKeyRef: keyOf('ConfigMap'),
        secretKeyRef: keyOf('Secret'),
        fieldRef: object(
          'A field of the pod.',
          { fieldPath: string('Such as metadata.name.'), apiVersion: string('The version that the path is in.') },
          { required: ['fieldPath'] },
        ),
        resourceFieldRef: object(
          "One of a container's requests or limits.",
          {
            resource: string('Such as limits.memory.'),
            containerName: string('The container. This one, when left out.'),
            divisor: describe('The unit to express it in.', quantity),
          },
          { required: ['resource'] },
        ),
      },
      { title: 'EnvVarSource' },
    ),
  },
  { title: 'EnvVar', required: ['name'] },
);

const profile = (title: string, name: string): Schema =>
  object(
    `The ${name} profile.`,
    {
      type: choice('Where the profile comes from.', ['RuntimeDefault', 'Localhost', 'Unconfined']),
      localhostProfile: string('For Localhost: the profile on the node.'),
    },
    { title, required: ['type'] },
  );

const processSecurity = {
  runAsNonRoot: boolean('Refuse to start as root.'),
  runAsUser: int64('The user id of the process.', { minimum: 0 }),
  runAsGroup: int64('The group id of the process.', { minimum: 0 }),
  seccompProfile: profile('SeccompProfile', 'seccomp'),
  appArmorProfile: profile('AppArmorProfile', 'AppArmor'),
  seLinuxOptions: object(
    'The SELinux label.',
    { user: string('Its user.'), role: string('Its role.'), type: string('Its type.'), level: string('Its level.') },
    { title: 'SELinuxOptions' },
  ),
};

export const podSecurityContext = object(
  'Security settings for all containers of a Linux pod.',
  {
    ...processSecurity,
    fsGroup: int64('The group that owns mounted volumes.', { minimum: 0 }),
    fsGroupChangePolicy: choice("When a volume's ownership is changed.", ['Always', 'OnRootMismatch']),
    seLinuxChangePolicy: choice('How volumes get their SELinux label.', ['MountOption', 'Recursive']),
    supplementalGroups: list('Further groups of the process.', int64()),
    supplementalGroupsPolicy: choice("Whether the image's own groups are added.", ['Merge', 'Strict']),
    sysctls: list(
      'Kernel parameters to set.',
      object(
        undefined,
        { name: string('The parameter.'), value: string('Its value.') },
        { required: ['name', 'value'] },
      ),
    ),
  },
  { title: 'PodSecurityContext' },
);

export const securityContext = object(
  "Security settings for one Linux container. They override the pod's.",
  {
    ...processSecurity,
    allowPrivilegeEscalation: boolean('Let a process gain more privileges than its parent.'),
    capabilities: object('Linux capabilities.', {
      add: strings('Those to grant.'),
      drop: strings('Those to take away, or ALL.'),
    }),
    privileged: boolean("Run with the host's full privileges."),
    procMount: choice('Whether parts of /proc are hidden.', ['Default', 'Unmasked']),
    readOnlyRootFilesystem: boolean("Mount the image's files read-only."),
  },
  { title: 'SecurityContext' },
);

const endpoint = { port: intOrString("The port's number or name."), host: string("The host. By default, the pod's.") };

export const probe = object(
  'A health check of a container.',
  {
    httpGet: object(
      'Passes on a status from 200 to 399.',
      {
        ...endpoint,
        path: string('The path to request.'),
        scheme: choice('The protocol.', ['HTTP', 'HTTPS']),
        httpHeaders: list(
          'Headers to send.',
          object(
            undefined,
            { name: string("The header's name."), value: string('Its value.') },
            { required: ['name', 'value'] },
          ),
        ),
      },
      { required: ['port'] },
    ),
    tcpSocket: object('Passes when the port accepts a connection.', endpoint, { required: ['port'] }),
    grpc: object(
      'Passes when the gRPC health service answers SERVING.',
      { port: int32('The port.'), service: string('The service to ask about.') },
      { required: ['port'] },
    ),
    exec: object('Passes when a command exits 0.', { command: strings('The program and its arguments.') }),
    initialDelaySeconds: int32('The wait before the first check.', { minimum: 0 }),
    periodSeconds: int32('The time between checks.', { minimum: 1 }),
    timeoutSeconds: int32('How long one check may take.', { minimum: 1 }),
    successThreshold: int32('Passes in a row that count as recovery.', { minimum: 1 }),
    failureThreshold: int32('Failures in a row that count as down.', { minimum: 1 }),
    terminationGracePeriodSeconds: int64('How long the container gets to stop after it is found down.'),
  },
  { title: 'Probe' },
);
