/** Local schemas for kubeconform, which would otherwise fetch them from the internet. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Fields, fields, records, text } from '../src/checks/lib/fields';
import { CONTROL_PLANE, startControlPlane } from '../test/support/control-plane';
import { findProgram } from '../test/support/needs';

/** One definition as a JSON Schema with no references, which refuses unknown fields and takes null for any value. */
function standalone(schema: Fields, definitions: Fields): object {
  const id = text(schema.$ref)?.replace('#/definitions/', '');
  if (id?.endsWith('.Quantity')) return { type: ['string', 'number', 'null'] };
  if (id) return standalone(fields(definitions[id]), definitions);
  if (schema.format === 'int-or-string') return { type: ['string', 'integer', 'null'] };
  const below = (part: unknown): object | undefined => (part ? standalone(fields(part), definitions) : undefined);
  const properties = Object.entries(fields(schema.properties)).map(([name, field]) => [name, below(field)]);
  const type = [schema.type ?? 'object', 'null'];
  if (properties.length === 0)
    return { type, items: below(schema.items), additionalProperties: below(schema.additionalProperties) };
  return { type, required: schema.required, properties: Object.fromEntries(properties), additionalProperties: false };
}

/** The programs that `writeSchemas` needs and that are not on PATH. */
export const missingPrograms = (): string[] => CONTROL_PLANE.filter((program) => !findProgram(program));

/** Writes the schemas of the kinds that the tests' API server serves, and returns the `-schema-location` for them. */
export async function writeSchemas(folder: string): Promise<string> {
  const plane = await startControlPlane({ controllers: false });
  let definitions: Fields;
  try {
    definitions = fields(fields((await plane.request('GET', '/openapi/v2')).body).definitions);
  } finally {
    await plane.stop();
  }
  mkdirSync(folder);
  for (const definition of Object.values(definitions).map(fields)) {
    for (const { group, version, kind } of records(definition['x-kubernetes-group-version-kind'])) {
      // A CRD's schema holds itself, so it has no form without references.
      if (group === 'apiextensions.k8s.io') continue;
      const name = [kind, String(group).split('.')[0], version].filter(Boolean).join('-').toLowerCase();
      writeFileSync(join(folder, `${name}.json`), JSON.stringify(standalone(definition, definitions)));
    }
  }
  return join(folder, '{{ .ResourceKind }}{{ .KindSuffix }}.json');
}
