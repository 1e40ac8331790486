import { dig, isRecord } from '../../../core/manifest';
import { type Fields, text } from '../../lib/fields';
import { quote } from '../../schema/fault';
import { type Judge, needs, type Validator, type Shape } from './judge';
import { countOrPercent } from './shapes';

const RESTART_POLICY = ['template', 'spec', 'restartPolicy'];

const SCHEDULE: Shape = [
  'five fields, such as 0 3 * * *, or a name such as @daily',
  (schedule) => /^@|^(CRON_)?TZ=/.test(schedule) || schedule.trim().split(/\s+/).length === 5,
];

/** What the kinds that keep pods running share. */
function longRunning(judge: Judge, spec: Fields): void {
  judge.require('template');
  judge.notNegative('replicas', 'minReadySeconds');
  const policy = text(dig(spec, ...RESTART_POLICY));
  if (policy === 'Never' || policy === 'OnFailure')
    judge.fail(RESTART_POLICY, `must be Always, not ${quote(policy)}`, 'Remove it, or use a Job.');
}

const isZero = (value: unknown): boolean => value === 0 || value === '0%';

/** The rules of workloads, and of what scales and protects them, by struct. */
export const WORKLOAD_RULES: Readonly<Record<string, Validator>> = {
  ...Object.fromEntries(
    [
      'Deployment',
      'StatefulSet',
      'DaemonSet',
      'ReplicaSet',
      'Job',
      'CronJob',
      'JobTemplateSpec',
      'HorizontalPodAutoscaler',
    ].map((name) => [name, needs('spec')]),
  ),
  DeploymentSpec(judge, spec) {
    longRunning(judge, spec);
    judge.notNegative('revisionHistoryLimit', 'progressDeadlineSeconds');
  },
  DeploymentStrategy(judge, { type, rollingUpdate }) {
    judge.choice('type', 'RollingUpdate', 'Recreate');
    if (type === 'Recreate' && rollingUpdate != null)
      judge.fail(['rollingUpdate'], 'cannot be given when the type is Recreate', 'Remove it.');
  },
  RollingUpdateDeployment(judge, { maxSurge, maxUnavailable }) {
    countOrPercent(judge, 'maxSurge', 'maxUnavailable');
    if (isZero(maxSurge) && isZero(maxUnavailable)) judge.fail(['maxUnavailable'], 'cannot be 0 when maxSurge is 0');
  },
  StatefulSetSpec(judge, spec) {
    longRunning(judge, spec);
    judge.choice('podManagementPolicy', 'OrderedReady', 'Parallel');
  },
  DaemonSetSpec: longRunning,
  DaemonSetUpdateStrategy: (judge) => judge.choice('type', 'RollingUpdate', 'OnDelete'),
  ReplicaSetSpec: longRunning,

  JobSpec(judge, spec) {
    judge.require('template');
    judge.notNegative('parallelism', 'completions', 'backoffLimit', 'activeDeadlineSeconds', 'ttlSecondsAfterFinished');
    if (!isRecord(dig(spec, 'template', 'spec'))) return;
    const policy = dig(spec, ...RESTART_POLICY);
    if (policy === 'Always') judge.fail(RESTART_POLICY, 'must be Never or OnFailure in a Job');
    else if (!policy) judge.lacks(RESTART_POLICY, 'is required in a Job', 'Set it to Never or OnFailure.');
  },
  CronJobSpec(judge) {
    judge.require('schedule', 'jobTemplate');
    judge.shape('schedule', SCHEDULE);
    judge.choice('concurrencyPolicy', 'Allow', 'Forbid', 'Replace');
    judge.notNegative('startingDeadlineSeconds', 'successfulJobsHistoryLimit', 'failedJobsHistoryLimit');
  },

  PodDisruptionBudgetSpec(judge) {
    judge.atMostOne(['minAvailable', 'maxUnavailable']);
    countOrPercent(judge, 'minAvailable', 'maxUnavailable');
  },
  HorizontalPodAutoscalerSpec(judge, { minReplicas }) {
    judge.require('scaleTargetRef', 'maxReplicas');
    judge.range('maxReplicas', Math.max(1, Number(minReplicas) || 0));
  },
  CrossVersionObjectReference: needs('kind', 'name'),
  MetricSpec(judge) {
    judge.require('type');
    judge.choice('type', 'Resource', 'ContainerResource', 'Pods', 'Object', 'External');
  },
  ResourceMetricSource: needs('name', 'target'),
  MetricTarget(judge) {
    judge.require('type');
    judge.choice('type', 'Utilization', 'Value', 'AverageValue');
  },
};
