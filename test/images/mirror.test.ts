/** What `umbrella images` prints for other tools. */
import { parse, parseAllDocuments } from 'yaml';
import { lockText } from '../../src/images/lock';
import { scratch, umbrella } from '../support/cli';
import { deployment, madeUpDigest, stream } from './support';

const [A, OWN] = [madeUpDigest('a'), madeUpDigest('own')];
const MIRROR = 'mirror.example:5000/team';

/** A stack with nothing but an add-on that runs these images. */
function images(names: string[], options: object, flags: string[], lock?: Record<string, string>) {
  const stack = { kuadrantOperator: { enabled: false }, addons: [{ name: 'a', manifests: 'a.yaml' }], ...options };
  const cwd = scratch({
    'umbrella.yaml': JSON.stringify(stack),
    'a.yaml': stream(...names.map((image, index) => deployment(`a-${index}`, image))),
    ...(lock && { 'umbrella.images.lock': lockText(lock) }),
  });
  // With no program to be found, nothing can ask for these made-up registries.
  return umbrella(['images', ...flags], { cwd, env: { PATH: cwd } });
}

const NAMES = ['a.example/x/a:1.10', `b.example/y/b:2@${OWN}`];
const print = async (output: string, lock?: Record<string, string>) =>
  (await images(NAMES, { containerRegistry: MIRROR }, ['--output', output], lock)).stdout;
const LOCK = { 'a.example/x/a:1.10': A };

test('pairs name each source by its digest, if it has one', async () => {
  expect(await print('pairs')).toBe(`a.example/x/a:1.10 ${MIRROR}/a:1.10\nb.example/y/b@${OWN} ${MIRROR}/b@${OWN}\n`);
  expect(await print('oc-image-mirror', LOCK)).toBe(
    `a.example/x/a@${A}=${MIRROR}/a:1.10\nb.example/y/b@${OWN}=${MIRROR}/b\n`,
  );
});

test("skopeo's file has a locked image by tag and by digest, and a tag stays text", async () => {
  expect(parse(await print('skopeo', LOCK))).toEqual({
    'a.example': { images: { 'x/a': ['1.10', A] } },
    'b.example': { images: { 'y/b': [OWN] } },
  });
});

test("OpenShift's mirror sets divide the images by how they are pulled", async () => {
  const sets = parseAllDocuments(await print('openshift')).map((document) => document.toJS());
  expect(sets.map(({ kind, spec }) => [kind, spec])).toEqual([
    ['ImageDigestMirrorSet', { imageDigestMirrors: [{ source: 'b.example/y/b', mirrors: [`${MIRROR}/b`] }] }],
    ['ImageTagMirrorSet', { imageTagMirrors: [{ source: 'a.example/x/a', mirrors: [`${MIRROR}/a`] }] }],
  ]);
});

test('an image that a program has built in is listed and mirrored by its tag, with a warning', async () => {
  const [own, builtIn] = ['a.example/x/a:1.10', 'a.example/x/built-in:1'];
  const options = { addons: [{ name: 'a', manifests: 'a.yaml', images: [builtIn] }] };
  const lock = { ...LOCK, [builtIn]: OWN };
  expect(await images([own], options, [], lock)).toEqual({
    status: 0,
    stdout: `${own}@${A}\n${builtIn}\n`,
    stderr: expect.stringMatching(/^warning: .*built-in:1 is locked but not pinned.*\n.*\n$/),
  });
  const { stdout } = await images([own], options, ['--output', 'openshift', '--mirror', MIRROR], lock);
  expect(parseAllDocuments(stdout)[1]?.toJS().spec).toEqual({
    imageTagMirrors: [{ source: 'a.example/x/built-in', mirrors: [`${MIRROR}/built-in`] }],
  });
});

test("the controller's image is listed, and beside a lock it is a warning until it has a digest", async () => {
  const list = (image: string) => images(NAMES, { controller: { image } }, [], LOCK);
  const image = 'c.example/umbrella:1';
  expect(await list(image)).toEqual({
    status: 0,
    stdout: expect.stringContaining(`${image}\n`),
    stderr: expect.stringContaining('add its digest to controller.image'),
  });
  expect(await list(`${image}@${OWN}`)).toMatchObject({ stdout: expect.stringContaining(image), stderr: '' });
});

test('a short name is spelled out', async () => {
  const { stdout } = await images(['redis:7', 'team/app'], {}, ['--output', 'oc-mirror']);
  expect(parse(stdout).mirror.additionalImages).toEqual([
    { name: 'docker.io/library/redis:7' },
    { name: 'docker.io/team/app:latest' },
  ]);
});

test("the built-in images' sources are where upstream publishes them", async () => {
  const stack = { mcpGateway: { enabled: true }, trustee: { operator: { enabled: true }, tenants: [{ name: 'a' }] } };
  const list = async (options: object, ...flags: string[]) =>
    (await umbrella(['images', ...flags], { cwd: scratch({ 'umbrella.yaml': JSON.stringify(options) }) })).stdout;
  const mirrored = { ...stack, containerRegistry: MIRROR };
  const pairs = await list(mirrored, '--output', 'pairs');
  expect(pairs.replace(/ .*/g, '')).toBe(await list(stack));
  expect(pairs.replace(/.* /g, '').split('\n').sort()).toEqual((await list(mirrored)).split('\n').sort());
  expect(await list(stack, '--output', 'pairs', '--mirror', MIRROR)).toBe(pairs);
});

test('an image that containerRegistry does not reach is named, and --mirror lists it', async () => {
  const options = { containerRegistry: MIRROR, extraObjects: [deployment('own', 'own.example/app:1')] };
  const { stdout, stderr } = await images(NAMES, options, ['--output', 'pairs']);
  expect([stdout.includes('own.example'), stderr]).toEqual([
    false,
    expect.stringMatching(/warning: .*own.example\/app:1/),
  ]);
  const all = await images(NAMES, options, ['--output', 'pairs', '--mirror', MIRROR]);
  expect(all).toMatchObject({ stderr: '', stdout: expect.stringContaining(`own.example/app:1 ${MIRROR}/app:1`) });
});

test.each<[object, string[], number]>([
  [{ containerRegistry: MIRROR }, [], 1],
  [{ containerRegistry: MIRROR }, ['--lock'], 1],
  [{}, ['--output', 'pairs', '--mirror', MIRROR], 1],
  [{}, ['--output', 'skopeo'], 1],
  [{}, ['--output', 'oc-mirror'], 0],
  [{}, [], 0],
])('images that collide, with %j and %j, exit with %d', async (options, flags, expected) => {
  const { status, stderr } = await images(['a.example/x/a:1', 'b.example/y/a:1'], options, flags);
  expect([status, stderr.includes('[mirror-collision]')]).toEqual([expected, expected === 1]);
});

test.each([
  [['--output', 'pairs'], 'needs a mirror'],
  [['--output', 'pairs', '--mirror', 'https://mirror.example'], 'is not a registry'],
  [['--mirror', MIRROR], 'has no targets'],
  [['--upstream'], 'Add --lock'],
  [['--lock', '--output', 'pairs'], 'cannot be used with'],
])('%j is a wrong call', async (flags, message) => {
  expect(await images(NAMES, {}, flags)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
