import type { LimitadorOptions } from '../../../imports/options';
import { FILE_NOT_WRITTEN, FILE_REFUSED, STAND_IN_MANAGER } from '../../core/stand-in';
import type { Rendering } from '../../tree/definition';
import type { Context } from '../base/context';
import { crdParts } from '../base/crds';
import { kuadrantTracing, meshLabelsOf, namedObjects } from '../base/stand-in';
import { healthOf, SELF_MANAGED_KUADRANT } from '../base/traits';
import { CONFIG_FILE, configMapOf, direct, DRAIN_SECONDS, STATUS_PATH } from './direct';
import type { Instance } from './instance';
import { CRDS, kuadrantFields, OPERATOR, resourcePart, TYPE } from './resource';

/** A direct server, and the resource through which kuadrant-operator gives it limits and finds it. */
export function directUnderKuadrant(context: Context<LimitadorOptions>, instance: Instance): Rendering {
  const { options, stack } = context;
  const { name, workload, objects } = instance;
  const server = direct(context, instance, {
    metricLabelsDefault: 'descriptors[1]',
    tracingEndpoint: (options.fixed('tracing') ?? kuadrantTracing(stack))?.endpoint,
  });
  return {
    // The resource has its whole spec, so that an operator which comes back runs the same server from the start.
    parts: [...crdParts(context, objects.identity, CRDS), ...server.parts, resourcePart(context, instance, false)],
    describe() {
      const [namespace, configMap] = [objects.namespace as string, configMapOf(instance)];
      const pointers = [`/data/${CONFIG_FILE}`];
      return {
        ...server.describe(),
        crds: CRDS,
        health: healthOf(['Limitador'], [{ type: 'Ready', failed: [FILE_NOT_WRITTEN, FILE_REFUSED] }]),
        foreignFields: [
          kuadrantFields(options, instance),
          meshLabelsOf(workload, namespace),
          { group: '', kind: 'ConfigMap', name: configMap, namespace, pointers, manager: STAND_IN_MANAGER },
        ],
        conflicts: SELF_MANAGED_KUADRANT,
        standIn: {
          operator: OPERATOR,
          resource: { ...TYPE, name, namespace },
          deployment: workload,
          option: 'limitador.mode',
          made: [
            ...namedObjects('v1', 'ConfigMap', [configMap], namespace),
            ...namedObjects('v1', 'PersistentVolumeClaim', [workload], namespace),
            ...namedObjects('v1', 'Service', [workload], namespace),
            ...namedObjects('policy/v1', 'PodDisruptionBudget', [workload], namespace),
            ...namedObjects('apps/v1', 'Deployment', [workload], namespace),
          ],
          file: {
            field: 'limits',
            configMap,
            key: CONFIG_FILE,
            expressions: ['conditions', 'variables'],
            counts: ['max_value', 'seconds'],
            report: { port: instance.ports.http as number, path: STATUS_PATH, refusals: 'config_err_since' },
          },
          drainSeconds: DRAIN_SECONDS,
          singlePod: ['storage', 'disk'],
          service: { name: workload, ports: Object.keys(instance.ports) },
          observesGeneration: true,
        },
      };
    },
  };
}
