/** An imported stack as a TypeScript app. */
import * as estree from 'prettier/plugins/estree';
import * as typescript from 'prettier/plugins/typescript';
import { format } from 'prettier/standalone';
import type { StackOptions } from '../../../imports/options';
import { DEFAULT_NAMESPACE } from '../../options/schema/shared';
import type { Imported } from '..';
import { camelCase, Names, slug } from '../names';
import { withValue } from '../values';
import { literal } from './literal';
import { type ChartCode, keyOf, statementsOf, type Variable } from './statements';

/** With more objects than this, each namespace gets a file. */
const MOST_IN_ONE_FILE = 20;
export const NAMESPACES = 'namespaces';
export const STYLE = { singleQuote: true, printWidth: 120 };

const importOf = (names: readonly string[]): string =>
  `import { ${[...new Set(names)].sort().join(', ')} } from 'cdk8s-umbrella';`;
const declaration = ({ name, expression }: Variable): string => `const ${name} = ${expression};`;
const namesOf = (variables: readonly Variable[]): string => variables.map(({ name }) => name).join(', ');
const externalsOf = (charts: readonly ChartCode[]): Variable[] =>
  [...new Set(charts.flatMap(({ needs }) => [...needs]))].filter(({ chart }) => !chart);

function externalLines(externals: readonly Variable[]): string[] {
  return externals.length > 0 ? [['// These are made elsewhere.', ...externals.map(declaration)].join('\n')] : [];
}

function chartLines({ namespace, variable, statements }: ChartCode): string[] {
  // The stack's components have ids such as `authorino`, which a namespace may be called too.
  const id = namespace === undefined ? 'cluster-scoped' : `in-${namespace}`;
  const props = namespace === undefined ? '' : `, ${literal({ namespace })}`;
  return [
    `const ${variable} = new StableChart(stack, ${literal(id)}${props});`,
    ...statements.map((each) =>
      typeof each === 'string' ? `${each};` : each.used ? declaration(each) : `${each.expression};`,
    ),
  ];
}

/** A function that takes the gateways which it needs from other namespaces, and returns those that others need. */
function namespaceFile(chart: ChartCode, name: string, shared: ReadonlySet<Variable>) {
  const inputs = [...chart.needs].filter((each) => each.chart);
  const outputs = [...shared].filter((each) => each.chart === chart);
  const externals = externalsOf([chart]);
  const parameters = ['stack: Construct', ...inputs.map((each) => `${each.name}: ${each.type}`)];
  const body = [
    ...externalLines(externals),
    ...chartLines(chart),
    ...(outputs.length > 0 ? [`return { ${namesOf(outputs)} };`] : []),
  ];
  const classes = ['StableChart', ...chart.classes, ...[...chart.needs].map(({ type }) => type)];
  return {
    text: `${importOf(classes)}\nimport type { Construct } from 'constructs';\n\nexport function ${name}(${parameters.join(', ')}) {\n${body.join('\n\n')}\n}`,
    call: `${outputs.length > 0 ? `const { ${namesOf(outputs)} } = ` : ''}${name}(${['stack', namesOf(inputs)].filter(Boolean).join(', ')});`,
  };
}

/** What `fromName` declares need not be listed as well. */
function withoutDeclared(options: StackOptions, declared: ReadonlySet<string>): StackOptions {
  const { external: all = [], ...rest } = options.checks ?? {};
  const external = all.filter(({ kind, namespace, name }) => !declared.has(keyOf(kind, namespace, name)));
  const checks = { ...(external.length > 0 && { external }), ...rest };
  return withValue(options, ['checks'], Object.keys(checks).length > 0 ? checks : undefined);
}

/**
 * The text of main.ts, and the files of the namespaces if it is large.
 * @param ending the last statement, which synthesizes
 */
export async function asApp(
  { options, objects }: Imported,
  ending: string,
): Promise<{ source: string; files: [string, string][] }> {
  const { charts, declared } = statementsOf(objects, options.namespace ?? DEFAULT_NAMESPACE);
  const files: [string, string][] = [];
  const [imports, body, classes]: [string[], string[], string[]] = [[], [], ['KuadrantStack']];
  if (objects.length <= MOST_IN_ONE_FILE) {
    const externals = externalsOf(charts);
    body.push(...externalLines(externals), ...charts.flatMap(chartLines));
    classes.push(...externals.map(({ type }) => type), ...charts.flatMap((chart) => ['StableChart', ...chart.classes]));
  } else {
    const shared = new Set(charts.flatMap(({ needs }) => [...needs]));
    const [fileNames, functionNames] = [new Names('-'), new Names('')];
    const calls = charts.map((chart) => {
      const title = fileNames.take(slug(chart.namespace ?? 'cluster-scoped'));
      const name = functionNames.take(camelCase('add', title, 'objects'));
      const { text, call } = namespaceFile(chart, name, shared);
      files.push([`${NAMESPACES}/${title}.ts`, text]);
      imports.push(`import { ${name} } from './${NAMESPACES}/${title}.js';`);
      return call;
    });
    body.push(calls.join('\n'));
  }
  const main = [
    ["import { App } from 'cdk8s';", importOf(classes), ...imports.sort()].join('\n'),
    'export const app = new App();',
    `export const stack = new KuadrantStack(app, 'kuadrant', ${literal(withoutDeclared(options, declared)).replace('{', '{\n')});`,
    ...body,
    ending,
  ];
  // Twice, since Prettier lays a call out differently once an object in it has line breaks.
  const once = (text: string) => format(text, { ...STYLE, parser: 'typescript', plugins: [typescript, estree] });
  const formatted = async (text: string) => once(await once(text));
  return {
    source: await formatted(main.join('\n\n')),
    files: await Promise.all(
      files.map(async ([name, text]): Promise<[string, string]> => [name, await formatted(text)]),
    ),
  };
}
