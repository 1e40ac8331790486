/** The files of one chart. */
import { dig, groupOf } from '../../core/manifest';
import { Phase } from '../../core/phase';
import type { OutputFile } from '../writer';
import { GENERATED_HEADER } from '../yaml';
import { toYaml } from '../yaml/emit';
import { SCHEMA_HELPER, withSharedSchemas } from './crd-schemas';
import { extraObjectsTemplate } from './extra-objects';
import { FIXED_FILE, fixedFile, preamble, tidyHelpers, validation, warnings } from './guards';
import type { Chart, ChartObject } from './model';
import { flatten, isFixed, type Option } from './options';
import { branch, contents } from './template/block';
import { trimmed, verbatim } from './template/go';
import { compileHelper } from './template/helper';
import { LIBRARY } from './template/library';
import { Helpers } from './template/scope';
import { valuesFile, valuesTable, wrap } from './values-file';
import { valuesSchema } from './values-schema';

const VALUES_HEADING =
  "These are the stack's options, under the same keys. What is commented out is unset, and takes its default.";

/** @param escapesText whether the values hold text that Helm's `toYaml` would damage. */
export function* chartFiles(chart: Chart, escapesText: boolean): Generator<OutputFile> {
  const { name, description, version, appVersion, values } = chart;
  const sections = new Set(
    flatten(values.options).flatMap((each) => (each.kind === 'section' && !isFixed(each) ? [each.path.join('.')] : [])),
  );
  const helpers = new Helpers(name, values.schema, (path) => sections.has(path.join('.')), compileHelper, escapesText);
  const metadata = { apiVersion: 'v2', name, description, type: 'application', version, appVersion };

  yield ['Chart.yaml', GENERATED_HEADER + toYaml(metadata)];
  yield ['README.md', readme(chart)];
  yield ['values.yaml', valuesFile(values, VALUES_HEADING)];
  yield ['values.schema.json', valuesSchema(values.options, escapesText)];
  yield [FIXED_FILE, fixedFile(values)];
  const delayed = chart.ordered ? delayedKinds(chart.objects) : new Set();
  for (const object of withSharedSchemas(chart.objects.filter(({ inValues }) => !inValues))) {
    yield [`templates/${object.file}.yaml`, template(helpers, object, delayed.has(object.kind))];
  }
  if (chart.extraShare) {
    yield ['templates/extra-objects.yaml', extraObjectsTemplate(helpers.scope('extraObjects'), chart.extraShare)];
  }
  yield ['templates/validate.yaml', validation(helpers.scope('validate'), chart)];
  yield ['templates/NOTES.txt', notes(helpers, chart)];
  // Last, since the others fill these.
  const library = [...helpers.library].sort().map((key) => {
    return `{{/*\n${LIBRARY[key].about}\n*/}}\n${definition(`${name}.${key}`, LIBRARY[key].body)}`;
  });
  yield ['templates/_library.tpl', [tidyHelpers(name, values, escapesText), ...library].join('\n')];
  const named = [...helpers.defined].sort(([a], [b]) => (a < b ? -1 : 1));
  for (const file of ['helpers', 'schemas']) {
    const own = named.filter(([key]) => key.startsWith(`${name}.${SCHEMA_HELPER}.`) === (file === 'schemas'));
    if (own.length > 0) yield [`templates/_${file}.tpl`, own.map(([key, body]) => definition(key, body)).join('\n')];
  }
}

const definition = (name: string, body: string): string =>
  `{{- define "${name}" -}}\n${body}${/\s$/.test(body) ? '{{ end }}' : '\n{{- end }}'}\n`;

/**
 * Helm creates the kinds that it does not know in the order of their names. These are the ones that would come before
 * a kind of an earlier phase, and that a `List` around them moves behind it.
 */
function delayedKinds(objects: readonly ChartObject[]): Set<string> {
  const custom = objects.filter(
    ({ phase, apiVersion }) => phase > Phase.CONFIG && phase < Phase.POLICIES && !isBuiltIn(groupOf(apiVersion)),
  );
  const overtakes = (late: ChartObject): boolean =>
    custom.some((early) => early.phase < late.phase && early.kind > late.kind && early.kind < 'List');
  return new Set(custom.filter(overtakes).map(({ kind }) => kind));
}

const isBuiltIn = (group: string): boolean => !group.includes('.') || group.endsWith('.k8s.io');

function template(helpers: Helpers, { file, manifest, when, kind: name }: ChartObject, delayed: boolean): string {
  const { apiVersion, kind, metadata, ...rest } = manifest as Record<string, unknown>;
  const object = { apiVersion, kind, metadata, ...rest };
  // `helm lint` wants a name, and `helm uninstall` looks for its annotation only at the top.
  const wrapper = { name: dig(metadata, 'name'), annotations: dig(metadata, 'annotations') };
  const document = delayed ? { apiVersion: 'v1', kind: 'List', metadata: wrapper, items: [object] } : object;
  const why = `{{- /* Helm creates custom resources in the order of their kinds' names. As a List, this ${name} comes after those that it needs. */}}`;
  const scope = helpers.scope(file.replaceAll('/', '.'));
  const lines = branch(scope, '', when, (at) => {
    const body = contents(at, document, '');
    return Object.keys(rest).length > 0 && mayEndInText(body) ? [...body, '# end'] : body;
  });
  const isStatic = !lines.some((line) => /\{\{(?!`)/.test(line));
  return `${[...(delayed ? [why] : []), ...(isStatic ? [] : [preamble(helpers.chart)]), ...scope.declarations(), ...lines].join('\n')}\n`;
}

/** Whether `toYaml`, here or in a helper, may write the last lines. Helm changes blank lines there, though they may be part of a text. */
function mayEndInText(lines: readonly string[]): boolean {
  let depth = 0;
  for (const line of lines.toReversed().map((each) => each.trimStart())) {
    if (line.includes('| nindent')) return true;
    if (line === '{{- end }}') depth++;
    else if (/^\{\{- (if|with|range)\b/.test(line)) depth--;
    else if (depth === 0 && !line.startsWith('{{-')) return false;
  }
  return false;
}

function notes(helpers: Helpers, { name, notes, values }: Chart): string {
  const scope = helpers.scope('notes');
  const lines = [
    `{{ .Release.Name }}, a release of ${name}, is installed in the namespace {{ .Release.Namespace }}.`,
    ...notes.flatMap((note) => ['', ...wrap(verbatim(note), '')]),
    ...warnings(scope, values),
  ];
  return `${[...trimmed([preamble(name), ...scope.declarations()]), ...lines].join('\n')}\n`;
}

function readme({ name, description, install, notes, values }: Chart): string {
  const outermost = (option: Option): Option[] => (isFixed(option) ? [option] : option.children.flatMap(outermost));
  const fixed = values.options.children.flatMap(outermost);
  return `${[
    `# ${name}`,
    `${description} It is generated by \`umbrella synth --format helm\`: change the stack, not these files.`,
    `\`\`\`sh\nhelm upgrade --install ${install}\n\`\`\``,
    ...notes,
    '## Values',
    "The keys are those of the stack's options. Setting one to null unsets it.",
    valuesTable(values),
    ...(fixed.length > 0
      ? [
          '## Set only at synthesis',
          'The chart refuses any value for these but the one that it was made with.',
          fixed.map(({ path }) => `- \`${path.join('.')}\``).join('\n'),
        ]
      : []),
  ].join('\n\n')}\n`;
}
