/** `umbrella images --lock` and skopeo, on real registries. Every image that is asked for is on loopback. */
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { scratch, umbrella, writeTree } from '../support/cli';
import { describeWith, findProgram } from '../support/needs';
import { run } from '../support/processes';
import { PASSWORD, REGISTRY, type Registry, startRegistry, USER } from '../support/registry';
import { deployment, imagesInText, stream } from './support';

/** Starts a program only if its last argument is on loopback, so that a fault in the product asks no public registry. */
const loopbackOnly = (program: string): string => `#!/bin/sh
for last; do :; done
case "\${last#docker://}" in 127.0.0.1:*) exec '${program}' "$@" ;; esac
echo "Error: $last is not on loopback" >&2
exit 1
`;

/** A home of its own, and only these programs on PATH. */
function environment(programs: readonly string[], files: Record<string, string> = {}) {
  const home = scratch({ 'bin/.keep': '', ...files });
  for (const program of programs)
    writeFileSync(join(home, 'bin', program), loopbackOnly(findProgram(program)!), { mode: 0o700 });
  for (const file of Object.keys(files)) chmodSync(join(home, file), 0o700);
  const unset = { DOCKER_CONFIG: undefined, REGISTRY_AUTH_FILE: undefined, XDG_CONFIG_HOME: undefined };
  return { ...unset, HOME: home, XDG_RUNTIME_DIR: join(home, 'run'), PATH: join(home, 'bin') };
}

const lockIn = (cwd: string) => JSON.parse(readFileSync(join(cwd, 'umbrella.images.lock'), 'utf8'));

/** A stack with nothing but an add-on, whose pod runs the first image and starts the second. */
function stackOf([image, operand]: string[], options: object = {}): string {
  const stack = { kuadrantOperator: { enabled: false }, addons: [{ name: 'a', manifests: 'a.yaml' }], ...options };
  const env = operand ? [{ name: 'RELATED_IMAGE_OPERAND', value: operand }] : undefined;
  return scratch({ 'umbrella.yaml': JSON.stringify(stack), 'a.yaml': stream(deployment('a', image!, env)) });
}

test('the tests hand a program only what is on loopback', async () => {
  const echo = join(environment(['echo']).PATH, 'echo');
  const said = async (image: string) => (await run(echo, ['digest', image], { allowFailure: true })).stdout;
  expect([await said('127.0.0.1:1/a:1'), await said('a.example/a:1')]).toEqual(['digest 127.0.0.1:1/a:1\n', '']);
});

describeWith([...REGISTRY, 'skopeo', 'crane'], 'with real registries', () => {
  let [open, closed] = [] as unknown as [Registry, Registry];
  const lock = (cwd: string, env = environment(['crane']), ...flags: string[]) =>
    umbrella(['images', '--lock', ...flags], { cwd, env });
  const auths = () => JSON.stringify({ auths: { [closed.address]: { auth: btoa(`${USER}:${PASSWORD}`) } } });
  beforeAll(async () => {
    [open, closed] = await Promise.all([startRegistry(), startRegistry({ password: true })]);
  });
  afterAll(() => Promise.all([open?.stop(), closed?.stop()]));

  test('the default stack is locked from its mirror, and synthesis then pulls what the mirror has', async () => {
    const cwd = scratch({ 'umbrella.yaml': `containerRegistry: ${open.address}/team\ncrds: { enabled: false }` });
    const targets = imagesInText((await umbrella(['images'], { cwd })).stdout);
    const pushed = targets.map(async (image) => `${image}@${await open.push(image.slice(open.address.length + 1))}`);
    const expected = await Promise.all(pushed);

    expect(await lock(cwd)).toEqual({ status: 0, stdout: 'wrote umbrella.images.lock, with 10 images\n', stderr: '' });
    expect(lockIn(cwd).formatVersion).toBe(1);
    expect(imagesInText((await umbrella(['synth', '--out', '-'], { cwd })).stdout)).toEqual(expected);
  });

  test('a second run changes nothing, a moved tag is a warning, and an image that is gone leaves the lock', async () => {
    const [image, other] = [`${open.address}/moving/a:1`, `${open.address}/moving/b:1`];
    await Promise.all([open.push('moving/a:1'), open.push('moving/b:1')]);
    const cwd = stackOf([image, other]);
    await lock(cwd);
    expect((await lock(cwd, environment(['skopeo']))).stdout).toContain('is up to date');

    const moved = await open.push('moving/a:1', 'rebuilt');
    writeTree(cwd, { 'a.yaml': stream(deployment('a', image)) });
    expect((await lock(cwd)).stderr).toMatch(new RegExp(`warning: .*moving/a:1 has moved from \\S+ to ${moved}`));
    expect(lockIn(cwd).images).toEqual({ [image]: moved });
  });

  test('a lock that the options name keeps the images of the stacks that share it', async () => {
    const imageLock = join(scratch(), 'umbrella.images.lock');
    for (const name of ['shared/a:1', 'shared/b:1']) {
      await open.push(name);
      await lock(stackOf([`${open.address}/${name}`], { imageLock }));
    }
    expect(Object.keys(lockIn(join(imageLock, '..')).images)).toHaveLength(2);
  });

  const HELPER = `#!/bin/sh\nread -r server\necho '{"Username": "${USER}", "Secret": "${PASSWORD}"}'\n`;
  const helped = (config: object) => ({
    '.docker/config.json': JSON.stringify(config),
    'bin/docker-credential-test': HELPER,
  });
  test.each<[string, string[], () => Record<string, string>]>([
    ["Docker's config", ['crane'], () => ({ '.docker/config.json': auths() })],
    ["Docker's config", ['skopeo'], () => ({ '.docker/config.json': auths() })],
    ['auth.json', ['crane'], () => ({ 'run/containers/auth.json': auths() })],
    ['auth.json', ['skopeo'], () => ({ 'run/containers/auth.json': auths() })],
    ['a credential helper', ['crane'], () => helped({ credHelpers: { [closed.address]: 'test' } })],
    ['a credential helper', ['skopeo'], () => helped({ credHelpers: { [closed.address]: 'test' } })],
    ['a credential store', ['crane'], () => helped({ credsStore: 'test' })],
    [
      "auth.json beside Docker's config",
      ['crane', 'skopeo'],
      () => ({ '.docker/config.json': '{}', 'run/containers/auth.json': auths() }),
    ],
  ])('the credentials in %s are used by %j', async (_, programs, files) => {
    const [image, digest] = [`${closed.address}/private/a:1`, await closed.push('private/a:1')];
    const cwd = stackOf([image]);
    expect(await lock(cwd, environment(programs, files()))).toMatchObject({ status: 0, stderr: '' });
    expect(lockIn(cwd).images).toEqual({ [image]: digest });
  });

  test.each(['crane', 'skopeo'])(
    '%s names each image that is refused or missing, and nothing is written',
    async (program) => {
      await closed.push('private/a:1');
      const cwd = stackOf([`${closed.address}/private/a:1`, `${open.address}/absent/b:1`]);
      const { status, stderr } = await lock(cwd, environment([program]));
      expect([status, existsSync(join(cwd, 'umbrella.images.lock'))]).toEqual([1, false]);
      expect(stderr).toMatch(new RegExp(`private/a:1\\n +${program}: .*(unauthorized|authentication required)`, 'i'));
      expect(stderr).toMatch(new RegExp(`absent/b:1\\n +${program}: .*manifest.unknown`, 'i'));
    },
  );

  test('with neither program, it says what to install', async () => {
    const { status, stderr } = await lock(stackOf([`${open.address}/a/a:1`]), environment([]));
    expect([status, stderr]).toEqual([2, expect.stringContaining('crane or skopeo')]);
  });

  test.each(['skopeo', 'pairs'])(
    'skopeo fills a mirror from --output %s with what was locked, though a tag has moved',
    async (output) => {
      const names = [`${output}/operators/operator:1.10`, `${output}/servers/operand:v2`];
      const digests = await Promise.all(names.map((name) => open.push(name)));
      const mirror = `${closed.address}/from-${output}`;
      const cwd = stackOf(
        names.map((name) => `${open.address}/${name}`),
        { containerRegistry: mirror },
      );
      const env = environment(['skopeo'], { 'run/containers/auth.json': auths() });
      expect((await lock(cwd, env)).stderr).toContain('add --upstream');
      expect(await lock(cwd, env, '--upstream')).toMatchObject({ status: 0 });
      await open.push(names[0]!, 'rebuilt');

      const list = (await umbrella(['images', '--output', output], { cwd })).stdout;
      // What skopeo is to read from must be the test's own registry.
      const sources = output === 'skopeo' ? Object.keys(parse(list)) : list.match(/^[^/\n]+/gm);
      expect(new Set(sources)).toEqual(new Set([open.address]));
      writeTree(cwd, { FILE: list });
      const commands =
        output === 'skopeo'
          ? [/^# skopeo (.*)/.exec(list)![1]!.split(' ')]
          : list
              .trim()
              .split('\n')
              .map((pair) => [
                'copy',
                '--all',
                '--preserve-digests',
                ...pair.split(' ').map((name) => `docker://${name}`),
              ]);
      const plainHttp = ['--insecure-policy', '--src-tls-verify=false', '--dest-tls-verify=false'];
      // For `sync`, the file says whether a source has TLS.
      if (output === 'skopeo') writeTree(cwd, { FILE: `${list}  tls-verify: false\n` });
      for (const command of commands)
        await run('skopeo', [command[0]!, ...plainHttp, ...command.slice(1)], { cwd, env: env as never });

      const pulled = imagesInText((await umbrella(['synth', '--out', '-'], { cwd })).stdout);
      expect(pulled).toEqual([`${mirror}/operand:v2@${digests[1]}`, `${mirror}/operator:1.10@${digests[0]}`]);
      for (const image of pulled) {
        const byDigest = image.slice(closed.address.length + 1).replace(/:.*@/, '@');
        expect(await closed.digestOf(byDigest)).toBe(image.split('@')[1]);
      }
    },
  );
});
