import { dig } from '../../../core/manifest';
import { fields, records, text } from '../../lib/fields';
import { quote } from '../../schema/fault';
import { quantityOf } from '../scalars';
import { isUnset, needs, type Validator } from './judge';
import { DATA_KEY, LABEL, PORT_NAME, PROTOCOLS, RELATIVE_PATH, requirePort, SUBDOMAIN } from './shapes';

const MOST_ID = 2 ** 31 - 1;
const CONTAINERS = ['containers', 'initContainers'];

const podSpec: Validator = (judge, pod) => {
  judge.require('containers');
  judge.unique('name', ...CONTAINERS);
  judge.unique('name', 'volumes');
  judge.choice('restartPolicy', 'Always', 'OnFailure', 'Never');
  judge.choice('dnsPolicy', 'ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None');
  judge.shape('serviceAccountName', SUBDOMAIN);
  judge.shape('priorityClassName', SUBDOMAIN);

  const claims = records(dig(judge.manifest, 'spec', 'volumeClaimTemplates')).map(({ metadata }) => fields(metadata));
  const volumes = [...records(pod.volumes), ...claims];
  for (const list of CONTAINERS) {
    records(pod[list]).forEach(({ volumeMounts }, index) =>
      records(volumeMounts).forEach(({ name }, at) => {
        if (!text(name) || volumes.some((volume) => volume.name === name)) return;
        const field = [list, index, 'volumeMounts', at, 'name'];
        judge.lacks(field, `the pod has no volume ${quote(name)}`, 'Add it to volumes, or correct the name.');
      }),
    );
  }
};

const container: Validator = (judge, value) => {
  judge.require('name', 'image');
  judge.shape('name', LABEL);
  judge.choice('imagePullPolicy', 'Always', 'IfNotPresent', 'Never');
  judge.choice('terminationMessagePolicy', 'File', 'FallbackToLogsOnError');
  judge.unique('name', 'ports');
  judge.unique('mountPath', 'volumeMounts');
  for (const probe of ['livenessProbe', 'startupProbe']) {
    if (Number(fields(value[probe]).successThreshold) > 1) judge.fail([probe, 'successThreshold'], 'must be 1');
  }
};

const resources: Validator = (judge, value) => {
  for (const side of ['limits', 'requests']) {
    for (const [name, amount] of Object.entries(fields(value[side]))) {
      if (String(amount).startsWith('-') && quantityOf(amount)) judge.fail([side, name], 'must not be negative');
    }
  }
  const limits = fields(value.limits);
  for (const [name, amount] of Object.entries(fields(value.requests))) {
    const [request, limit] = [quantityOf(amount), quantityOf(limits[name])];
    if (request !== undefined && limit !== undefined && request > limit)
      judge.fail(['requests', name], `${String(amount)} is more than the limit of ${String(limits[name])}`);
  }
};

const keySelector: Validator = (judge) => {
  judge.require('name', 'key');
  judge.shape('name', SUBDOMAIN);
  judge.shape('key', DATA_KEY);
};

const mounted =
  (key: string): Validator =>
  (judge) => {
    judge.require(key);
    judge.range('defaultMode', 0, 0o777);
  };

const weighted =
  (...keys: string[]): Validator =>
  (judge) => {
    judge.require('weight', ...keys);
    judge.range('weight', 1, 100);
  };

/** The rules of a pod's spec and of what is in it, by struct. */
export const POD_RULES: Readonly<Record<string, Validator>> = {
  Pod: needs('spec'),
  PodTemplateSpec: needs('spec'),
  PodSpec: podSpec,
  Container: container,
  ResourceRequirements: resources,
  ContainerPort(judge) {
    judge.require('containerPort');
    judge.range('containerPort', 1, 65535);
    judge.range('hostPort', 0, 65535);
    judge.shape('name', PORT_NAME);
    judge.choice('protocol', ...PROTOCOLS);
  },

  EnvVar(judge, { value, valueFrom }) {
    judge.require('name');
    judge.shape('name', ['printable ASCII with no =', (name) => /^[ -<>-~]+$/.test(name)]);
    if (!isUnset(value) && valueFrom != null) judge.atMostOne(['value', 'valueFrom']);
  },
  EnvVarSource: (judge) =>
    judge.exactlyOne(['fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef', 'fileKeyRef']),
  EnvFromSource: (judge) => judge.exactlyOne(['configMapRef', 'secretRef']),
  ConfigMapEnvSource: needs('name'),
  SecretEnvSource: needs('name'),
  ConfigMapKeySelector: keySelector,
  SecretKeySelector: keySelector,
  ObjectFieldSelector: needs('fieldPath'),
  ResourceFieldSelector: needs('resource'),

  Probe(judge) {
    judge.exactlyOne(['exec', 'httpGet', 'tcpSocket', 'grpc']);
    judge.notNegative('initialDelaySeconds', 'timeoutSeconds', 'periodSeconds', 'successThreshold', 'failureThreshold');
  },
  LifecycleHandler: (judge) => judge.exactlyOne(['exec', 'httpGet', 'tcpSocket', 'sleep']),
  ExecAction: needs('command'),
  HTTPGetAction(judge, value) {
    requirePort(judge, value, 'port');
    judge.choice('scheme', 'HTTP', 'HTTPS');
  },
  TCPSocketAction: (judge, value) => requirePort(judge, value, 'port'),
  GRPCAction: (judge, value) => requirePort(judge, value, 'port'),

  Volume(judge, value) {
    judge.require('name');
    judge.shape('name', LABEL);
    judge.atMostOne(Object.keys(value).filter((key) => key !== 'name' && judge.knows(key)));
  },
  VolumeMount(judge) {
    judge.require('name', 'mountPath');
    judge.shape('subPath', RELATIVE_PATH);
  },
  SecretVolumeSource: mounted('secretName'),
  ConfigMapVolumeSource: mounted('name'),
  PersistentVolumeClaimVolumeSource: needs('claimName'),
  HostPathVolumeSource: needs('path'),
  KeyToPath(judge) {
    judge.require('key', 'path');
    judge.shape('path', RELATIVE_PATH);
    judge.range('mode', 0, 0o777);
  },

  PodSecurityContext(judge) {
    for (const key of ['runAsUser', 'runAsGroup', 'fsGroup']) judge.range(key, 0, MOST_ID);
  },
  SecurityContext(judge, { privileged, allowPrivilegeEscalation }) {
    for (const key of ['runAsUser', 'runAsGroup']) judge.range(key, 0, MOST_ID);
    if (privileged === true && allowPrivilegeEscalation === false)
      judge.fail(['allowPrivilegeEscalation'], 'cannot be false in a privileged container');
  },
  SeccompProfile(judge, { type, localhostProfile }) {
    if (type === 'Localhost' && localhostProfile == null) judge.lacks(['localhostProfile']);
    judge.require('type');
    judge.choice('type', 'RuntimeDefault', 'Localhost', 'Unconfined');
  },

  Toleration(judge, { key, operator, value }) {
    judge.choice('effect', 'NoSchedule', 'PreferNoSchedule', 'NoExecute');
    // The last two came after 1.34.
    judge.choice('operator', 'Equal', 'Exists', 'Lt', 'Gt');
    if (isUnset(key) && operator !== 'Exists') judge.fail(['operator'], 'must be Exists when there is no key');
    if (operator === 'Exists' && !isUnset(value)) judge.fail(['value'], 'must be empty when the operator is Exists');
  },
  TopologySpreadConstraint(judge) {
    judge.require('maxSkew', 'topologyKey', 'whenUnsatisfiable');
    judge.range('maxSkew', 1);
    judge.choice('whenUnsatisfiable', 'DoNotSchedule', 'ScheduleAnyway');
  },
  PodAffinityTerm: needs('topologyKey'),
  WeightedPodAffinityTerm: weighted('podAffinityTerm'),
  PreferredSchedulingTerm: weighted(),
  NodeSelector: needs('nodeSelectorTerms'),
  NodeSelectorRequirement: needs('key', 'operator'),
  LabelSelectorRequirement(judge, { operator }) {
    judge.require('key', 'operator');
    judge.choice('operator', 'In', 'NotIn', 'Exists', 'DoesNotExist');
    if (operator === 'In' || operator === 'NotIn') judge.require('values');
  },
};
