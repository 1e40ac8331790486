import type { Subject } from '../../core/check';
import type { Inventory } from '../inventory';
import { hasDefinition } from '../lib/definitions';
import { once } from '../lib/fields';
import { isBuiltIn } from '../lib/kinds';
import { placeholderAt } from '../lib/placeholders';
import type { Fault } from '../schema/fault';
import type { KindSchema, KubernetesSchemas } from './types';

/** A test validates what the built-in components render, so that a stack of only those loads no schema. SOPS decrypts first. */
const needsValidation = ({ component, edited, manifest }: Subject): boolean =>
  (!component || edited === true) && manifest.sops === undefined;

function schemasOf({ surroundings, plan }: Inventory): KubernetesSchemas {
  const { packagedSchemas } = require('./packaged') as typeof import('./packaged');
  return surroundings.kubernetes ?? packagedSchemas(plan?.options.checks?.kubernetesVersion);
}

/** The objects of Kubernetes' own kinds that are to be validated, by kind and version, with what is known of that. */
export const builtInKinds = once((input: Inventory) => {
  const found: { subjects: Subject[]; schema?: KindSchema; source: string }[] = [];
  for (const [kind, all] of input.kinds()) {
    if (!isBuiltIn(kind.group) || hasDefinition(input, kind)) continue;
    const subjects = all.filter(needsValidation);
    for (const apiVersion of new Set(subjects.map(({ manifest }) => manifest.apiVersion))) {
      const schemas = schemasOf(input);
      found.push({
        subjects: subjects.filter(({ manifest }) => manifest.apiVersion === apiVersion),
        schema: schemas.of(apiVersion, kind.kind),
        source: schemas.source,
      });
    }
  }
  return found;
});

/** Every fault of every object of Kubernetes' own kinds whose schema is known. */
export function* builtInVerdicts(input: Inventory): Generator<readonly [Subject, Fault]> {
  for (const { subjects, schema, source } of builtInKinds(input)) {
    if (!schema || !('struct' in schema)) continue;
    const { builtInFaults } = require('./decode') as typeof import('./decode');
    for (const subject of subjects) {
      for (const fault of builtInFaults(subject.manifest, schema.struct, source, schema.exact)) {
        if (!placeholderAt(subject, fault)) yield [subject, fault];
        else
          yield [
            subject,
            { ...fault, severity: 'warning', remedy: 'Have the placeholder replaced before it is applied.' },
          ];
      }
    }
  }
}
