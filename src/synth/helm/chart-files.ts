/** The files of one chart. */
import { dig, groupOf } from '../../core/manifest';
import { Phase } from '../../core/phase';
import type { OutputFile } from '../writer';
import { GENERATED_HEADER } from '../yaml';
import { toYaml } from '../yaml/emit';
import { SCHEMA_HELPER, withSharedSchemas } from './crd-schemas';
import { extraObjectsTemplate } from './extra-objects';
import { FIXED_FILE, preamble, releaseKey, tidyHelpers, validation, warnings } from './guards';
import { Memo } from './memo';
import { type Blanks, type Chart, type ChartObject, keyOfObject, type Values } from './model';
import { branch, contents } from './template/block';
import { trimmed, verbatim } from './template/go';
import { compileHelper } from './template/helper';
import { fingerprintOf, keyOf } from './template/keys';
import { LIBRARY } from './template/library';
import { Helpers } from './template/scope';
import { type Defined, Sequence } from './template/sequence';
import { wrap } from './values-file';
import { valuesParts } from './values-parts';

/**
 * @param escapesText whether the values hold text that Helm's `toYaml` would damage.
 * @param memo what the run has made for other charts.
 */
export function* chartFiles(chart: Chart, escapesText = false, memo = new Memo()): Generator<OutputFile> {
  const { name, description, version, appVersion, values, blanks } = chart;
  const metadata = { apiVersion: 'v2', name, description, type: 'application', version, appVersion };
  const parts = valuesParts(values, escapesText, memo);
  yield ['Chart.yaml', GENERATED_HEADER + toYaml(metadata)];
  yield ['README.md', readme(chart, parts.readme)];
  yield ['values.yaml', parts.file];
  yield ['values.schema.json', parts.schema];
  yield [FIXED_FILE, parts.fixed];
  const fill = filler(blanks?.filling, memo);
  for (const [path, text] of templateFiles(chart, parts.sections, escapesText, memo)) {
    yield [`templates/${path}`, fill(text)];
  }
}

/** Fills a template's blanks. Many charts have the same template, so it is searched for them once. */
function filler(filling: Blanks['filling'] | undefined, memo: Memo): (text: string) => string {
  if (!filling) return (text) => text;
  const anyBlank = `(${Object.keys(filling).join('|')})`;
  const searched = memo.once(`blanks ${anyBlank}`, () => new Memo());
  return (text) =>
    searched
      .once(text, () => text.split(new RegExp(anyBlank)))
      .map((piece, index) => (index % 2 === 0 ? piece : filling[piece]))
      .join('');
}

function* templateFiles(
  chart: Chart,
  sections: readonly string[],
  escapesText: boolean,
  memo: Memo,
): Generator<OutputFile> {
  const { values, extraShare, followsRelease } = chart;
  const { chart: name, family } = chart.blanks ?? { chart: chart.name, family: chart.name };
  const isSection = (path: readonly string[]): boolean => sections.includes(path.join('.'));
  const setting = keyOf([name, family, values.schema, sections, escapesText]);
  const sequence = new Sequence(
    memo,
    setting,
    () => new Helpers(name, family, values.schema, isSection, compileHelper, escapesText),
  );

  const delayed = chart.ordered ? delayedKinds(chart.objects) : new Set();
  const objects = chart.objects.filter(({ inValues }) => !inValues);
  // Which parts of a CRD go to helpers depends on the chart's other CRDs.
  const crds = keyOf(objects.filter(isCrd).map(keyOfObject));
  let shared: ChartObject[] | undefined;
  for (const [index, object] of objects.entries()) {
    const isDelayed = delayed.has(object.kind);
    const text = sequence.next(`${keyOfObject(object)} ${isDelayed} ${isCrd(object) && crds}`, (helpers) =>
      template(
        helpers,
        isCrd(object) ? ((shared ??= withSharedSchemas(objects))[index] as ChartObject) : object,
        isDelayed,
      ),
    );
    yield [`${object.file}.yaml`, text];
  }
  if (extraShare) {
    const compile = (helpers: Helpers): string => extraObjectsTemplate(helpers.scope('extraObjects'), extraShare);
    yield ['extra-objects.yaml', sequence.next(`extra ${keyOf(extraShare)}`, compile)];
  }
  const guards = `${fingerprintOf(values.rules)} ${keyOf([values.tenants, followsRelease, releaseKey(values)])}`;
  yield [
    'validate.yaml',
    sequence.next(`validate ${guards}`, (helpers) => validation(helpers.scope('validate'), chart)),
  ];
  yield ['NOTES.txt', sequence.next(`notes ${guards} ${keyOf(chart.notes)}`, (helpers) => notes(helpers, chart))];
  // Last, since the others fill these.
  const { defined } = sequence;
  yield* memo.once(`helpers ${defined.key}`, () => [...helperFiles(name, defined, values, escapesText)]);
}

const isCrd = ({ kind }: ChartObject): boolean => kind === 'CustomResourceDefinition';

function* helperFiles(name: string, defined: Defined, values: Values, escapesText: boolean): Generator<OutputFile> {
  const library = [...defined.library].sort().map((key) => {
    return `{{/*\n${LIBRARY[key].about}\n*/}}\n${definition(`${name}.${key}`, LIBRARY[key].body)}`;
  });
  yield ['_library.tpl', [tidyHelpers(name, values, escapesText), ...library].join('\n')];
  const named = [...defined.bodies].sort(([a], [b]) => (a < b ? -1 : 1));
  for (const file of ['helpers', 'schemas']) {
    const own = named.filter(([key]) => key.startsWith(`${name}.${SCHEMA_HELPER}.`) === (file === 'schemas'));
    if (own.length > 0) yield [`_${file}.tpl`, own.map(([key, body]) => definition(key, body)).join('\n')];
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

function notes(helpers: Helpers, { notes, values }: Chart): string {
  const name = helpers.chart;
  const scope = helpers.scope('notes');
  const lines = [
    `{{ .Release.Name }}, a release of ${name}, is installed in the namespace {{ .Release.Namespace }}.`,
    ...notes.flatMap((note) => ['', ...wrap(verbatim(note), '')]),
    ...warnings(scope, values),
  ];
  return `${[...trimmed([preamble(name), ...scope.declarations()]), ...lines].join('\n')}\n`;
}

function readme({ name, description, install, notes }: Chart, aboutValues: string): string {
  return `${[
    `# ${name}`,
    `${description} It is generated by \`umbrella synth --format helm\`: change the stack, not these files.`,
    `\`\`\`sh\nhelm upgrade --install ${install}\n\`\`\``,
    ...notes,
    aboutValues,
  ].join('\n\n')}\n`;
}
