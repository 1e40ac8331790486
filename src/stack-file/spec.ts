/** Options that come from a KuadrantStack resource. They may name no file, since they are read in the controller's pod. */
import { App } from 'cdk8s';
import type { StackOptions } from '../../imports/options';
import type { Schema } from '../apis/schema';
import { KuadrantStack } from '../components/stack';
import { validated } from '../components/base/resolved-options';
import { fieldName, type Finding, OptionsError } from '../core/finding';
import { dig, isRecord } from '../core/manifest';
import { PATH_FORMATS, stackSchema } from './index';

/**
 * Whether an option, or each of its items, names a file or a chart. A section that can name a chart counts as a whole,
 * since a preset fills one in.
 */
export function namesFile(schema: Schema): boolean {
  const { format, properties = {} } = schema.items ?? schema;
  return PATH_FORMATS.includes(format) || Object.values(properties).some((field) => field.format === 'chart');
}

export const NO_FILES = 'names a file or a chart, and the controller reads neither';

/** The fields of normalized options that name one. */
export function fileOptionsIn(value: unknown, schema = stackSchema, at: (string | number)[] = []): string[] {
  if (namesFile(schema)) return Array.isArray(value) && value.length === 0 ? [] : [fieldName(at)];
  const fieldOf = (key: string | number) =>
    schema.items ?? (dig(schema.properties, key) as Schema | undefined) ?? schema.additionalProperties;
  const entries = Array.isArray(value) ? [...value.entries()] : isRecord(value) ? Object.entries(value) : [];
  return entries.flatMap(([key, inner]) => {
    const field = fieldOf(key);
    return field ? fileOptionsIn(inner, field, [...at, key]) : [];
  });
}

/** An app with the stack of a resource. Throws an `OptionsError` with every problem. */
export function stackOfSpec(spec: unknown, name: string): App {
  const app = new App();
  // Normalized first, since that also mends the letter case of a key.
  const [options] = validated<StackOptions>(app, name, stackSchema, spec);
  const refused = fileOptionsIn(options).map((field): Finding => {
    const remedy =
      'Remove it. Your own manifests go in extraObjects, and add-ons in a stack that umbrella apply installs.';
    return { check: 'options', severity: 'error', location: { path: name }, field, message: NO_FILES, remedy };
  });
  if (refused.length > 0) throw new OptionsError(refused);
  // With no digests at all, the stack would look for a lock in the working folder.
  new KuadrantStack(app, name, { imageDigests: {}, ...options, controller: options.controller ?? {} });
  return app;
}
