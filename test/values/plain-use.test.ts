/** JavaScript's own operators on a deferred value are caught by the compiler, by the linter and by synthesis. */
import { join } from 'node:path';
import { App } from 'cdk8s';
import { transformSync } from 'esbuild';
import { Linter } from 'eslint';
import ts from 'typescript';
import { parser } from 'typescript-eslint';
import { KuadrantStack } from '../../src';
import { dnsOperator } from '../../src/components/dns-operator/definition';
import { Phase } from '../../src/core/phase';
import { files, manifest } from '../../src/testing';
import * as v from '../../src/values';
import { renderOpen } from '../../src/values/render-open';
import { Settings } from '../../src/values/settings';
import { ROOT } from '../support/needs';

type Catcher = 'compiler' | 'linter' | 'synth';
const ALL: Catcher[] = ['compiler', 'linter', 'synth'];

/** The body of a function of `o`, the options, and what catches it. */
const CASES: [string, Catcher[]][] = [
  ["return o.value('debug') ? 'a' : 'b'", ALL],
  ["if (o.value('debug')) return 'a'; return 'b'", ALL],
  ["return o.value('debug') && 'a'", ALL],
  ["const debug = o.value('debug'); return debug ? 'a' : 'b'", ALL],
  ["return v.orElse(o.value('debug'), true) ? 'a' : 'b'", ALL],
  ["return v.not(o.value('debug')) ? 'a' : 'b'", ALL],
  ["return v.isSet(o.value('host')) ? 'a' : 'b'", ALL],
  ["return v.eq(v.orElse(o.value('mode'), 'fast'), 'fast') ? 'a' : 'b'", ALL],
  ["return v.gt(v.orElse(o.value('port'), 80), 0) ? 'a' : 'b'", ALL],
  ["return o.value('mode') === 'safe' ? 'a' : 'b'", ALL],
  ["return `https://${o.value('host')}`", ALL],
  ["return `https://${v.orElse(o.value('host'), 'a')}`", ALL],
  ["return 'https://' + o.value('host')", ALL],
  // TypeScript takes any type for a condition, except a promise that is tested and then not used.
  ["const host = o.value('host'); return host ? [host] : 'none'", ['linter', 'synth']],
  ["const on = o.value('debug') as v.Condition; return on ? 'a' : 'b'", ['linter', 'synth']],
  ["return !o.value('debug')", ['linter', 'synth']],
  ["return o.value('host') ?? 'a'", ['linter', 'synth']],
  ["return String(o.value('port'))", ['linter', 'synth']],
  // No type tells of these.
  ["return (o.value('debug') as unknown) ? 'a' : 'b'", ['synth']],
  ["return [o.value('host'), 'a'].join()", ['synth']],
  // The right ways.
  ["return v.when(o.value('debug'), 'a', v.text`${o.value('host')}:${v.orElse(o.value('port'), 80)}`)", []],
  ["return o.fixed('debug') ? `${o.fixed('host')}` : 'b'", []],
  ["const debug = o.value('debug'); return v.isNever(debug) ? undefined : [v.when(debug, 'a')][0]", []],
];

const HEAD = [
  "import * as v from '../values';",
  "import type { Settings } from '../values/settings';",
  "type Options = Settings<{ debug?: boolean; host?: string; port?: number; mode?: 'fast' | 'safe' }>;",
];
const FILE = join(ROOT, 'src/components/sample.ts');
const SOURCE = [
  ...HEAD,
  ...CASES.map(([body], index) => `export const f${index} = (o: Options) => { ${body}; };`),
].join('\n');

const bodiesAt = (lines: number[]) =>
  [...new Set(lines)].map((line) => CASES[line - HEAD.length]?.[0] ?? `line ${line}`);
const expected = (catcher: Catcher) => CASES.filter(([, by]) => by.includes(catcher)).map(([body]) => body);

let program: ts.Program;
beforeAll(() => {
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, ROOT);
  const host = ts.createCompilerHost(options, true);
  host.readFile = (file) => (file === FILE ? SOURCE : ts.sys.readFile(file));
  program = ts.createProgram([FILE], options, host);
});

test('the compiler', () => {
  const file = program.getSourceFile(FILE)!;
  const lines = program
    .getSemanticDiagnostics(file)
    .map(({ start }) => file.getLineAndCharacterOfPosition(start!).line);
  expect(bodiesAt(lines)).toEqual(expected('compiler'));
});

test("the linter, with the project's setting for components", () => {
  const blocks = jest.requireActual<Linter.Config[]>('../../eslint.config.js');
  const block = blocks.find(({ rules }) => rules?.['values/no-plain-use'])!;
  const languageOptions = { parser, parserOptions: { programs: [program] } };
  const messages = new Linter({ cwd: ROOT }).verify(SOURCE, [{ ...block, languageOptions }], FILE);
  expect(messages.filter(({ ruleId }) => ruleId !== 'values/no-plain-use')).toEqual([]);
  expect(bodiesAt(messages.map(({ line }) => line - 1))).toEqual(expected('linter'));
});

describe('synthesis', () => {
  const properties = {
    debug: { type: 'boolean' },
    host: { type: 'string' },
    port: { type: 'integer' },
    mode: { type: 'string', enum: ['fast', 'safe'], default: 'fast' },
  } as const;
  const templateOf = (body: string, options: object) => () => {
    const { code } = transformSync(`(o, v) => { ${body} }`, { loader: 'ts' });
    const render = new Function(`return ${code}`)();
    return renderOpen([{ type: 'object', properties }], (usage) => {
      const manifest = { data: { key: render(new Settings(options, usage), v) } };
      return { name: 'sample', enabled: true, parts: [{ id: 'map', phase: Phase.CONFIG, manifest }] };
    }).verify();
  };

  // With the second options, most of the mistakes give the right YAML.
  test.each(CASES)('of %s', (body, by) => {
    for (const options of [{}, { debug: true, host: 'h', port: 1, mode: 'fast' }]) {
      const option = /o\.value\('(\w+)/.exec(body)?.[1];
      if (by.includes('synth')) expect(templateOf(body, options)).toThrow(new RegExp(` ${option} as (with )?a plain`));
      else expect(templateOf(body, options)).not.toThrow();
    }
  });
});

test('a real component with such a mistake makes no chart, and still makes YAML', () => {
  const { render } = dnsOperator;
  const mistaken = jest.spyOn(dnsOperator, 'render').mockImplementation((context) => {
    const { parts, describe } = render(context);
    const data = { shift: (context.stack.value('openshift') as unknown) ? 'yes' : 'no' };
    const manifest = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', namespace: 'default' }, data };
    return { parts: [...parts, { id: 'map', phase: Phase.CONFIG, manifest }], describe };
  });
  try {
    const stack = new KuadrantStack(new App(), 'k', { crds: { enabled: false } });
    expect(manifest(stack, 'ConfigMap', 'a').data).toEqual({ shift: 'no' });
    expect(() => files(stack, { format: 'helm' })).toThrow(
      'dns-operator: map.data.shift: the component tests openshift',
    );
  } finally {
    mistaken.mockRestore();
  }
});
