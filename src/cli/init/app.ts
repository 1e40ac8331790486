import { execSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { inspect } from 'node:util';
import { UmbrellaError } from '../../core/finding';
import { APP_FILE } from '../command';
import { packageInfo } from '../../core/package-info';
import { API_IMPORTS, apiConstructs } from './api-constructs';
import { addonsSetting, type GatewayName } from './gateway';
import { type Project, startingSettings } from './settings';

const CDK8S_YAML = `language: typescript
app: npx tsx ${APP_FILE}
# \`cdk8s synth\` empties its output folder, so it must not share dist/ with \`umbrella synth\`.
output: cdk8s.out
`;

const TSCONFIG = {
  compilerOptions: {
    target: 'es2022',
    module: 'nodenext',
    types: ['node'],
    strict: true,
    noEmit: true,
    skipLibCheck: true,
  },
};

// Not named *.test.ts, so that jest and Vitest, which cannot run it, pass over it in a project that has them.
export const TEST_FILE = 'test/stack.ts';
const TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findings, manifest } from 'cdk8s-umbrella/testing';
import { app, stack } from '../main.js';

test('the checks find nothing wrong', () => {
  assert.deepEqual(findings(app), []);
});

test("Kuadrant is installed in the stack's namespace", () => {
  assert.equal(manifest(stack, 'Kuadrant').metadata.namespace, stack.namespace);
});
`;

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

interface AppProject extends Project {
  /** The last statement of main.ts, which depends on the project's kind of modules. */
  readonly ending: string;
}

/** @param dependency what package.json says of cdk8s-umbrella. By default this very copy is packed into vendor/. */
export function appProject(
  root: string,
  exists: (name: string) => boolean,
  dependency?: string,
  gateway?: GatewayName,
): AppProject {
  const ownPackage = exists('package.json') ? readFileSync(join(root, 'package.json'), 'utf8') : undefined;
  const ending = endingOf(/"type"\s*:\s*"module"/.test(ownPackage ?? ''));
  const files: Project['files'] = [
    [APP_FILE, mainText(ending, gateway)],
    [TEST_FILE, TEST],
    ['cdk8s.yaml', CDK8S_YAML],
    ['tsconfig.json', json(TSCONFIG)],
    ['.gitignore', 'node_modules\n/cdk8s.out\n'],
  ];
  const { name, version } = packageInfo();
  const deploy = gateway && ['npx umbrella vendor', 'npx umbrella apply'];
  const withoutScripts = deploy ?? [`npx tsx --test ${TEST_FILE}`, 'npx umbrella synth'];
  if (ownPackage?.includes(`"${name}"`)) return { ending, files, next: withoutScripts };

  const archive = `vendor/${name}-${version}.tgz`;
  const spec = dependency ?? `file:${archive}`;
  const vendored: Project['files'] = dependency === undefined ? [[archive, packSelf()]] : [];
  if (ownPackage !== undefined) {
    return {
      ending,
      files: [...files, ...vendored],
      next: [`npm install ${spec} cdk8s${gateway ? ' cdk8s-plus-28' : ''} constructs`, ...withoutScripts],
    };
  }
  const manifest = ['package.json', json(packageJson(root, spec))] as const;
  return {
    ending,
    files: [...files, manifest, ...vendored],
    next: ['npm install', ...(deploy ?? ['npm test', 'npm run synth'])],
  };
}

function mainText(ending: string, gateway?: GatewayName): string {
  const settings = [...startingSettings(), ...(gateway ? [addonsSetting(gateway)] : [])].map(
    ({ key, description, value, active }) =>
      `  // ${description}\n  ${active ? '' : '// '}${key}: ${inspect(value).replaceAll('\n', '\n  ')},\n`,
  );
  return `import { App } from 'cdk8s';
${gateway ? API_IMPORTS : "import { KuadrantStack, StableChart } from 'cdk8s-umbrella';"}

export const app = new App();

export const stack = new KuadrantStack(app, 'kuadrant', {
${settings.join('\n')}});

// Make your own routes and policies in this chart. It names each object after its id, so renaming the stack or the
// chart replaces nothing in the cluster.
export const apis = new StableChart(stack, 'apis', { namespace: '${gateway ? 'api' : 'default'}' });

${gateway ? apiConstructs(gateway) : ''}${ending}`;
}

function endingOf(isEsModule: boolean): string {
  return `// A test imports this file, and must write nothing.
if (${isEsModule ? 'process.argv[1] === import.meta.filename' : 'require.main === module'}) {
  app.synth();
}
`;
}

function packageJson(root: string, spec: string): object {
  const own = packageInfo();
  const ranges = { ...own.devDependencies, ...own.dependencies, ...own.peerDependencies };
  const pick = (...names: string[]): object => Object.fromEntries(names.map((name) => [name, ranges[name]]));
  return {
    name:
      basename(root)
        .toLowerCase()
        .match(/[a-z\d]+/g)
        ?.join('-') ?? 'stack',
    private: true,
    scripts: { synth: 'umbrella synth', test: 'tsx --test test/*.ts', typecheck: 'tsc' },
    dependencies: { ...pick('cdk8s', 'cdk8s-plus-28', 'constructs'), [own.name]: spec },
    devDependencies: pick('@types/node', 'tsx', 'typescript'),
  };
}

/**
 * This package as an archive. It is in no registry, where its name could be anyone's, and a path to this copy would
 * hold on one machine only.
 */
function packSelf(): Buffer {
  const { root, scripts: _scripts, ...manifest } = packageInfo();
  const remedy = 'Or name where it comes from, as in --dependency git+https://git.example.com/cdk8s-umbrella.git.';
  if (!existsSync(join(root, 'lib'))) {
    throw new UmbrellaError(`${root}: is not built, so it cannot be copied\n  Run \`npm run build\` there. ${remedy}`);
  }
  // npm would run the build script of the real folder, which an installed copy cannot do.
  const copy = mkdtempSync(join(tmpdir(), 'umbrella-pack-'));
  try {
    for (const entry of [...manifest.files, 'LICENSE', 'README.md'].filter((file) => existsSync(join(root, file)))) {
      cpSync(join(root, entry), join(copy, entry), { recursive: true });
    }
    writeFileSync(join(copy, 'package.json'), json(manifest));
    execSync('npm pack --offline', { cwd: copy, stdio: 'pipe' });
    return readFileSync(join(copy, `${manifest.name}-${manifest.version}.tgz`));
  } catch (error) {
    const [cause] = (error as Error).message.split('\n');
    throw new UmbrellaError(`cannot pack a copy of ${manifest.name}: ${cause}\n  Check that npm runs. ${remedy}`);
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
