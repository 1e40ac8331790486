/** The schemas of Kubernetes' own kinds, from the models that the official client generates from its OpenAPI document. */
import { groupOf } from '../../core/manifest';
import { addedIn, DROPPED, PACKAGED_MINOR } from './history';
import { attributesOf, hasModel } from './models';
import { type FieldType, type KubernetesSchemas, scalarOf, type Struct } from './types';

/** The client calls these strings, and the API server reads them as quantities, which may be numbers too. */
const QUANTITIES = new RegExp(
  `^(${[
    '(Volume)?ResourceRequirements.(limits|requests)',
    'PodSpec.overhead|Overhead.podFixed|EmptyDirVolumeSource.sizeLimit|ResourceFieldSelector.divisor',
    'ResourceQuotaSpec.hard|LimitRangeItem.(default|defaultRequest|max|maxLimitRequestRatio|min)',
    'PersistentVolumeSpec.capacity|CSIStorageCapacity.(capacity|maximumVolumeSize)',
    'MetricTarget.(value|averageValue)|HPAScalingRules.tolerance',
    '(Counter|DeviceCapacity).value|BasicDevice.capacity|CapacityRequirements.requests',
    'CapacityRequestPolicy.(default|validValues)|CapacityRequestPolicyRange.(min|max|step)',
  ].join('|')})$`,
);
/** The client gives no format for the values of a map. */
const BYTES = /^(Secret\.data|ConfigMap\.binaryData)$/;

const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** A model is named for its version and kind, with its group in front where two groups share the rest. */
function modelOf(apiVersion: string, kind: string): string | undefined {
  const [group = ''] = groupOf(apiVersion).split('.');
  const name = capital(apiVersion.slice(apiVersion.indexOf('/') + 1)) + kind;
  if (!/^V\d[A-Za-z\d]+$/.test(name)) return undefined;
  return [capital(group || 'core') + name, name].find(hasModel);
}

function schemasFor(asked: number | undefined): KubernetesSchemas {
  const minor = Math.min(asked ?? PACKAGED_MINOR, PACKAGED_MINOR);
  const source = `Kubernetes 1.${minor}`;
  const structs = new Map<string, Struct>();

  function typeOf(type: string, format: string, field: string): FieldType {
    const [, item] = /^Array<(.*)>$/.exec(type) ?? [];
    if (item) return { items: typeOf(item, format, field) };
    const [, value] = /^\{ \[key: string\]: (.*); \}$/.exec(type) ?? [];
    if (value) return { values: typeOf(value, format, field) };
    // A time with microseconds is named as a model is, and only a model has no format.
    if (!format && /V\d/.test(type)) return structOf(type);
    if (QUANTITIES.test(field)) return 'quantity';
    return BYTES.test(field) ? 'bytes' : scalarOf(type, format);
  }

  function structOf(model: string): Struct {
    const known = structs.get(model);
    if (known) return known;
    const name = model.replace(/^\D*V\d+((alpha|beta)\d+)?/, '');
    const struct = { name, fields: new Map<string, FieldType>(), later: new Map<string, string>() };
    // Before its fields, since a CRD's schema holds schemas.
    structs.set(model, struct);
    for (const { baseName, type, format } of attributesOf(model)) {
      const field = `${name}.${baseName}`;
      if (addedIn(field) > minor) struct.later.set(baseName, `1.${addedIn(field)}`);
      else struct.fields.set(baseName, baseName === 'status' ? 'any' : typeOf(type, format, field));
    }
    for (const dropped of DROPPED) {
      if (dropped.struct === name && (asked ?? 0) <= dropped.last) struct.fields.set(dropped.field, 'any');
    }
    return struct;
  }

  return {
    source,
    of(apiVersion, kind) {
      const model = modelOf(apiVersion, kind);
      if (!model) return undefined;
      // The history covers only stable versions.
      const stable = /v\d+$/.test(apiVersion);
      if (stable && addedIn(kind) > minor) {
        return { unserved: `${source} has no ${kind} in ${apiVersion}, which came with 1.${addedIn(kind)}` };
      }
      return { struct: structOf(model), exact: asked === minor && (stable || minor === PACKAGED_MINOR) };
    },
  };
}

const byMinor = new Map<number | undefined, KubernetesSchemas>();

/** @param version such as `1.31`. Without one, the schemas take whatever any version from 1.28 on is known to have. */
export function packagedSchemas(version?: string): KubernetesSchemas {
  const minor = version === undefined ? undefined : Number(version.split('.')[1]);
  const schemas = byMinor.get(minor) ?? schemasFor(minor);
  byMinor.set(minor, schemas);
  return schemas;
}
