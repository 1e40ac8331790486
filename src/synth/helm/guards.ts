/** The templates that tidy and judge the values, before any object is made from them. */
import { basename } from 'node:path';
import { modeNote, type Schema } from '../../apis/schema';
import { fieldName } from '../../core/finding';
import { dig } from '../../core/manifest';
import { sha256 } from '../../core/sha256';
import type { TenantsPath } from '../../tree/definition';
import { PATH_FORMATS } from '../../stack-file';
import * as v from '../../values';
import type { OptionRule } from '../../values/settings';
import { toYaml } from '../yaml/emit';
import type { Chart, Values } from './model';
import { flatten, isFixed, type Option } from './options';
import { branch } from './template/block';
import { action, constant, verbatim } from './template/go';
import type { Scope } from './template/scope';
import { isQuantity } from './values-schema';

export const FIXED_FILE = 'fixed.yaml';

/** The first line of every template. */
export const preamble = (chart: string): string => action(`include "${chart}.values" .`);

/** The keys under which a schema has quantities, such as `cpu: 0.5`. */
function quantityKeys(schema: Schema, key: string): string[] {
  if (isQuantity(schema)) return [key];
  const unnamed = [schema.additionalProperties, schema.items].flatMap((each) => (each ? quantityKeys(each, key) : []));
  return [...unnamed, ...Object.entries(schema.properties ?? {}).flatMap(([name, field]) => quantityKeys(field, name))];
}

const REFUSE_NO_VALUE = `{{- else if contains "<no value>" (toString $value) }}
{{- fail (printf "%s: holds the text <no value>, which Helm would delete from it" $key) }}
`;

export function tidyHelpers(chart: string, { options, schema }: Values, escapesText: boolean): string {
  const sections = flatten(options).filter((each) => each.kind === 'section' && each.path.length > 0 && !isFixed(each));
  const amounts = [...new Set(quantityKeys(schema, ''))].map(constant);
  return `{{/*
Every template starts with this. It drops the nulls that Helm leaves in the values and adds each missing section, so
that a template can write .Values.a.b, and toYaml never meets a null.
*/}}
{{- define "${chart}.values" -}}
{{- if not .tidied }}
{{- $_ := set . "tidied" true }}
{{- include "${chart}.tidy" (list .Values false) }}
{{- range list
${sections.map(({ path }) => `  ${constant(path.join('.'))}\n`).join('')}}}
{{- $section := $.Values }}
{{- range splitList "." . }}
{{- $_ := set $section . (index $section . | default dict) }}
{{- $section = index $section . }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/*
Takes a map, and whether it holds quantities. A fraction among those becomes text, as Kubernetes stores it.
*/}}
{{- define "${chart}.tidy" -}}
{{- $map := first . }}
{{- range $key, $value := $map }}
{{- $isQuantity := or (last $) (has $key (${['list', ...amounts].join(' ')})) }}
{{- if eq $value nil }}
{{- $_ := unset $map $key }}
{{- else if kindIs "map" $value }}
{{- include "${chart}.tidy" (list $value $isQuantity) }}
{{- else if kindIs "slice" $value }}
{{- $items := list }}
{{- range without $value nil }}
{{- include "${chart}.tidy" (list (dict $key .) false) }}
{{- $items = append $items . }}
{{- end }}
{{- $_ := set $map $key $items }}
{{- else if kindIs "float64" $value }}
{{- if and $isQuantity (ne $value (floor $value)) }}{{ $_ := set $map $key (toString $value) }}{{ end }}
${escapesText ? '' : REFUSE_NO_VALUE}{{- end }}
{{- end }}
{{- end }}
`;
}

const holdsPaths = (schema: Schema): boolean => PATH_FORMATS.includes((schema.items ?? schema).format);
export const holdsObjects = (schema: Schema): boolean =>
  schema.items?.type === 'object' || Object.values(schema.properties ?? {}).some(holdsObjects);

/**
 * How a fixed option is compared. Where a file is depends on the machine, so only its name counts. Lists of objects,
 * such as the tenants, may be long, and Helm copies the chart into each release's Secret.
 */
export function comparisonOf({ schema }: Option): 'value' | 'names' | 'checksum' {
  return holdsPaths(schema) ? 'names' : holdsObjects(schema) ? 'checksum' : 'value';
}

function lessTenants({ given, tenants }: Values): object {
  if (!tenants) return given;
  const [section, list] = tenants;
  const { [list]: _, ...rest } = dig(given, section) as Record<string, unknown>;
  return { ...given, [section]: v.unlessEmpty(rest) };
}

/** The values that each fixed option may be given: the one that the chart was made with, in each spelling. */
export function fixedFile(values: Values): string {
  const [{ options }, given] = [values, lessTenants(values)];
  const accepted = (option: Option): unknown => {
    const { schema, path } = option;
    const value = dig(given, ...path);
    const empty = { object: {}, array: [] }[schema.type as 'object'];
    const note = schema['x-mode'] && modeNote(schema['x-mode']);
    if (value === undefined)
      return { values: [null, schema.default, empty].filter((each) => each !== undefined), note };
    const comparison = comparisonOf(option);
    if (comparison === 'value') return { values: value === schema.default ? [value, null] : [value] };
    if (comparison === 'names')
      return { values: [null], names: [value].flat().map((file) => basename(file as string)) };
    return {
      values: [null],
      checksum: sha256(v.json(value) as string),
    };
  };
  const entries = flatten(options).flatMap((option) =>
    option.kind === 'fixed' ? [[option.path.join('.'), accepted(option)]] : [],
  );
  const lines = entries.map(([key, rule]) => `${toYaml(key).trimEnd()}: ${JSON.stringify(rule)}\n`);
  return `# The options that can be set only at synthesis, and the values that this chart accepts for each.\n${lines.join('')}`;
}

const sentence = ({ path, message, remedy }: OptionRule): string => `${fieldName(path)}: ${message}. ${remedy}`.trim();

const report = (message: string): string => action(`$problems = append $problems ${message}`);

/** The option that the release's namespace stands for. */
export const releaseKey = ({ options }: Values): string | undefined =>
  options.children.find(({ kind }) => kind === 'release')?.path[0];

export function validation(scope: Scope, { values, followsRelease }: Chart): string {
  const { rules, tenants } = values;
  const errors = rules.filter(({ severity }) => severity === 'error');
  const tests = errors.flatMap((rule) => {
    const lines = branch(scope.about(`refuse.${rule.path.join('.')}`), '', rule.condition, () => [
      report(constant(sentence(rule))),
    ]);
    return lines.length > 0 ? ['', ...lines] : [];
  });
  const release = releaseKey(values);
  const namespace = [
    action(`if and .Values.${release} (ne .Values.${release} .Release.Namespace)`),
    report(
      `(printf "${release}: is %s, but a chart installs into the namespace of its release, which is %s. Pass --namespace %[1]s, or remove the key." .Values.${release} .Release.Namespace)`,
    ),
    action('end'),
  ];
  return `${[
    '{{- /* This file makes no object. It refuses values that the stack would refuse, or that would have no effect. */}}',
    preamble(scope.helpers.chart),
    action('$problems := list'),
    '',
    action('$values := toJson .Values | fromJson'),
    ...(tenants && followsRelease ? refuseTenantNamespace(tenants) : []),
    ...(tenants ? [action(`$_ := unset ($values.${tenants[0]} | default dict) "${tenants[1]}"`)] : []),
    action(`range $key, $accepted := .Files.Get "${FIXED_FILE}" | fromYaml`),
    action('$value := $values'),
    '{{- range splitList "." $key }}{{ $value = index ($value | default dict) . }}{{ end }}',
    action('$names := list'),
    '{{- if $accepted.names }}',
    '{{- range kindIs "slice" $value | ternary $value (list $value) }}{{ $names = append $names (toString . | base) }}{{ end }}',
    '{{- end }}',
    action(
      'if not (or (has $value $accepted.values) (deepEqual $names $accepted.names) (eq (toRawJson $value | sha256sum) $accepted.checksum))',
    ),
    report(
      '(printf "%s: can only be set at synthesis, and this chart was made with another value. Set it in the stack, and run `umbrella synth --format helm` again. %s" $key ($accepted.note | default "") | trim)',
    ),
    action('end'),
    action('end'),
    '',
    action('if and .Chart.IsRoot .Values.global'),
    report(constant('global: no template reads it. Use the keys that values.yaml lists, such as containerRegistry.')),
    action('end'),
    ...(followsRelease ? ['', ...namespace] : []),
    ...(scope.declarations().length > 0 ? ['', ...scope.declarations()] : []),
    ...tests,
    '',
    action('with $problems'),
    action('fail (printf "\\n%s" (uniq . | join "\\n"))'),
    action('end'),
  ].join('\n')}\n`;
}

/** The chart does not record its tenants, so it can tell only when the values list them. */
const refuseTenantNamespace = ([section, list]: TenantsPath): string[] => [
  action(`range ($values.${section} | default dict).${list}`),
  action('if and (kindIs "map" .) (eq (toString .name) $.Release.Namespace)'),
  report(
    `(printf "${section}.${list}: has %s, which is the namespace of this release. Give the tenant a namespace of its own." $.Release.Namespace)`,
  ),
  action('end'),
  action('end'),
];

const tenantsIgnored = ([section, list]: TenantsPath): OptionRule => ({
  severity: 'warning',
  condition: v.isSet(new v.Expr('get', [new v.Expr('ref', [section]), list])),
  path: [section, list],
  message: 'makes nothing in this chart',
  remedy: 'Each tenant is a release of the tenant chart.',
});

export function warnings(scope: Scope, { rules, tenants }: Values): string[] {
  return [...rules, ...(tenants ? [tenantsIgnored(tenants)] : [])]
    .filter(({ severity }) => severity === 'warning')
    .flatMap((rule) =>
      branch(scope.about(`warn.${rule.path.join('.')}`), '', rule.condition, () => [
        '',
        `Warning: ${verbatim(sentence(rule))}`,
      ]),
    );
}
