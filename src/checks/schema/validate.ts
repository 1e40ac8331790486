import type { Schema } from '../../apis/schema';
import { dig, isRecord, type Manifest } from '../../core/manifest';
import { type Fields, fields, records, text } from '../lib/fields';
import { Constraints } from './constraints';
import { decode } from './decode';
import type { Fault } from './fault';
import { checkRules } from './rules';

function scaleFaults(object: unknown, scale: Fields, faults: Fault[]): void {
  const field = text(scale.specReplicasPath)?.split('.').slice(1);
  const replicas = field && dig(object, ...field);
  if (field && typeof replicas === 'number' && !(replicas >= 0 && (replicas | 0) === replicas)) {
    faults.push({ field, message: `must be a number of replicas, not ${replicas}` });
  }
}

/** Why the API server would refuse to create a custom resource, its metadata aside. */
export function schemaFaults(manifest: Manifest, crd: Manifest): Fault[] {
  const [group, name] = manifest.apiVersion.split('/');
  const served = records(fields(crd.spec).versions).filter((version) => version.served === true);
  const version = served.find((candidate) => candidate.name === name);
  if (!version) {
    const names = served.map((other) => `${group}/${String(other.name)}`).join(' or ');
    return [
      {
        field: ['apiVersion'],
        message: `${manifest.apiVersion} is not served`,
        remedy: names ? `Use ${names}.` : undefined,
      },
    ];
  }
  const schema = dig(version, 'schema', 'openAPIV3Schema');
  if (!isRecord(schema)) return [{ field: [], message: `its CRD has no schema for ${name}`, unevaluated: true }];

  const faults: Fault[] = [];
  const subresources = fields(version.subresources);
  const object = decode(manifest, schema as Schema, [], faults) as Record<string, unknown>;
  if (subresources.status) delete object.status;
  new Constraints(faults).check(object, schema as Schema);
  scaleFaults(object, fields(subresources.scale), faults);
  if (!faults.some((fault) => fault.blocking)) checkRules(object, schema as Schema, [], faults);
  return faults;
}

/** What is wrong with a `spec` whose schema is known, though not its CRD. */
export function specFaults(spec: unknown, schema: Schema): Fault[] {
  const faults: Fault[] = [];
  if (spec != null) new Constraints(faults, ['spec']).check(decode(spec, schema, ['spec'], faults), schema);
  return faults;
}
