/**
 * Follows a tutorial from its page. Each `sh` block runs in Bash, where the last one left off, and must print what the
 * `text` block after it shows, and no other warning. It must succeed, unless its lead says "exits with status N".
 * Any other block is about a file: see `followFileBlock`.
 *
 * Two things need the internet, and have stand-ins:
 * - `npm install` unpacks the project's own copy of this package, and links this repository's other packages.
 *   test/package.test.ts runs the real one.
 * - `helm pull` takes the chart from a folder. test/components/presets.test.ts pulls from a registry.
 */
import { chmodSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { delimiter, join } from 'node:path';
import { builtPackage } from '../support/built';
import { scratch } from '../support/cli';
import { CONTROL_PLANE, type ControlPlane } from '../support/control-plane';
import { findProgram, ROOT } from '../support/needs';
import { blocksOf, expectShown, followFileBlock } from '../support/page';

/** For `describeWith`. */
export const TUTORIAL_TOOLS = [...CONTROL_PLANE, 'bash', 'git', 'helm', 'npm', 'openssl', 'tar'];

export interface Setting {
  readonly cluster: ControlPlane;
  /** The folder of the archives that `helm pull` finds, each named `CHART-VERSION.tgz`. */
  readonly charts?: string;
  /** Is asked before each `sh` block, and gives the commands to run in its place, or none to pass over it. */
  readonly prepare?: (commands: string) => Promise<string | undefined> | string | undefined;
}

/** Shell scripts that go first on PATH. */
function programs({ cluster, charts }: Setting): Record<string, string> {
  const withCluster = (name: string) => `exec '${findProgram(name)}' --kubeconfig '${cluster.kubeconfig}' "$@"`;
  return {
    umbrella: `exec '${process.execPath}' '${builtPackage()}/lib/src/cli/main.js' "$@"`,
    kubectl: withCluster('kubectl'),
    helm: `case " $* " in *' pull '*)
        for arg; do case $arg in --destination=*) to=\${arg#*=};; --version=*) version=\${arg#*=};; esac; done
        exec cp "${charts}/\${arg##*/}-$version.tgz" "$to"
      esac
      ${withCluster('helm')}`,
    npm: `[ "$*" = install ] || exec '${findProgram('npm')}' "$@"
      mkdir -p node_modules/.bin node_modules/cdk8s-umbrella
      tar -xf vendor/cdk8s-umbrella-*.tgz -C node_modules/cdk8s-umbrella --strip-components=1
      ln -s '${ROOT}'/node_modules/* node_modules
      ln -s '${ROOT}/node_modules/.bin/tsx' node_modules/.bin
      ln -s ../cdk8s-umbrella/lib/src/cli/main.js node_modules/.bin/umbrella`,
  };
}

function environment(setting: Setting): Record<string, string> {
  const scripts = Object.entries(programs(setting)).map(([name, text]) => [name, `#!/bin/sh -e\n${text}\n`] as const);
  const bin = scratch(Object.fromEntries(scripts));
  for (const [name] of scripts) chmodSync(join(bin, name), 0o755);
  return {
    PATH: bin + delimiter + process.env.PATH,
    NO_COLOR: '1',
    FORCE_COLOR: '0',
    GIT_CONFIG_GLOBAL: devNull,
    GIT_AUTHOR_NAME: 'test',
    GIT_AUTHOR_EMAIL: 'test@example.com',
    GIT_COMMITTER_NAME: 'test',
    GIT_COMMITTER_EMAIL: 'test@example.com',
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
    npm_config_cache: scratch(),
    TMPDIR: scratch(),
  };
}

/** Resolves to the folder in which the reader ends. */
export async function follow(page: string, setting: Setting): Promise<string> {
  const { cluster, prepare = (commands) => commands } = setting;
  const env = environment(setting);
  const state = scratch({ variables: '', folder: `${scratch()}\n` });
  const cwd = () => readFileSync(join(state, 'folder'), 'utf8').trimEnd();
  const prelude = `exec 2>&1; set -ae; . '${state}/variables'
    unset npm_config_local_prefix # \`npm test\` sets it to this repository.
    trap 'export -p >"${state}/variables"; pwd >"${state}/folder"' EXIT`;

  const blocks = blocksOf(`docs/getting-started/${page}`);
  for (let block; (block = blocks.shift());) {
    if (block.language !== 'sh') {
      followFileBlock(block, cwd());
      continue;
    }
    const shown = blocks[0]?.language === 'text' ? blocks.shift()!.text : '';
    const commands = await prepare(block.text);
    if (commands === undefined) continue;
    const input = /Answer `(\w+)`/.exec(block.lead)?.[1];
    const options = { cwd: cwd(), env, input, allowFailure: true };
    const { status, stdout } = await cluster.run('bash', ['-c', `${prelude}\n${commands}`], options);
    if (status !== Number(/exits with status (\d)/.exec(block.lead)?.[1] ?? 0)) {
      throw new Error(`These commands exited with status ${status}:\n${commands}\n${stdout}`);
    }
    if (shown) expectShown(stdout, shown);
    if (!shown.includes('warning')) expect(stdout).not.toMatch(/^warning: /m);
  }
  return cwd();
}
