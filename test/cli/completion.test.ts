import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { COMMANDS } from '../../src/cli/commands';
import { scratch, umbrella } from '../support/cli';
import { describeWith, ROOT } from '../support/needs';

async function offered(shell: string, ...words: string[]) {
  const { status, stdout, stderr } = await umbrella(['completion', shell, '--', ...words]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout.match(/^[^\t\n]+/gm) ?? [];
}

test.each([
  [[''], Object.keys(COMMANDS)],
  [['s'], ['synth', 'status']],
  [['help', 'mi'], ['migrate']],
  [['--v'], ['--version']],
  [
    ['synth', '--f'],
    ['--format', '--fleet'],
  ],
  [['synth', 'a.yaml', '--format', 'k'], ['kustomize']],
  [['synth', '--format=h'], ['--format=helm']],
  [['check', '-o', 'sa'], ['sarif']],
  [['completion', 'f'], ['fish']],
  [['completion', 'fish', ''], []],
  [['synth', ''], []],
  [['synth', '--out', '-'], []],
  [['synth', '--', '--f'], []],
  [['constructor', '--'], []],
])('after %j it offers %j', async (words, expected) => {
  expect(await offered('zsh', ...words)).toEqual(expected);
});

test("bash's splitting at an equals sign is undone", async () => {
  expect(await offered('bash', 'synth', '--format', '=', 'h')).toEqual(['helm']);
  expect(await offered('bash', 'synth', '--format', '=')).toContain('olm');
});

test.each(Object.keys(COMMANDS))('every flag in the help of %s is offered', async (name) => {
  const { stdout } = await umbrella([name, '--help']);
  const flags = /^Options:\n[^]*?\n\n/m.exec(stdout)![0].match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm);
  expect(await offered('fish', name, '--')).toEqual(flags);
});

test('an unknown shell is refused with the known ones', async () => {
  expect(await umbrella(['completion', 'csh'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('bash, zsh, fish'),
  });
});

describeWith(['bash', 'zsh', 'fish'], 'at a real prompt', () => {
  // zsh's pseudo-terminal module types at each shell. The finished line is then run, with `echo` put before it.
  const TYPIST = `zmodload zsh/zpty
    zpty shell "$1"
    zpty -w shell "$2"
    zpty -w -n shell "$3"$'\\x01echo typed$((1+1)) \\n'
    zpty -r shell seen '*typed2 *'$'\\n'
    print -r -- $seen`;
  let cwd: string;
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, {
      cwd,
      env: { ...process.env, HOME: cwd, TERM: 'dumb', PATH: `${join(cwd, 'bin')}${delimiter}${process.env.PATH}` },
      encoding: 'utf8',
      timeout: 120_000,
    });

  beforeAll(() => {
    const command = [process.execPath, '--require', require.resolve('tsx/cjs'), join(ROOT, 'src/cli/main.ts')];
    cwd = scratch({ 'prod.yaml': '', 'bin/umbrella': `#!/bin/sh\nexec '${command.join("' '")}' "$@"\n` });
    chmodSync(join(cwd, 'bin/umbrella'), 0o755);
  });

  test.each([
    ['bash --norc', 'source <(umbrella completion bash)'],
    ['zsh -f', 'bindkey -e; autoload compinit; compinit -u -D; source <(umbrella completion zsh)'],
  ])('%s completes a command, a value and a file', (shell, setup) => {
    const screen = run('zsh', '-fc', TYPIST, 'zsh', shell, setup, 'umbrella sy\t--format=he\tpro\t');
    expect(screen).toContain('typed2 umbrella synth --format=helm prod.yaml');
  });

  test('fish completes a value and a file', () => {
    const script = `umbrella completion fish | source; complete -C 'umbrella synth --format=he'; complete -C 'umbrella synth pro'`;
    expect(run('fish', '--no-config', '-c', script).match(/^[^\t\n]+/gm)).toEqual(['--format=helm', 'prod.yaml']);
  });
});
