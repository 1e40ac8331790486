import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { Authorino, Limitador, Resource, TrusteeTenant } from '../../../src';
import { scratch, umbrella } from '../../support/cli';
import { describeWith } from '../../support/needs';
import { run } from '../../support/processes';
import { find, manifestsOf, planOf } from '../../support/stack';
import {
  AWKWARD,
  chartsOf,
  comparable,
  documentsOf,
  filesOf,
  HELMS,
  SLOW,
  template,
  templateBoth,
  tryTemplate,
} from './support';

jest.setTimeout(SLOW);

const WITH_TENANTS = { trustee: { operator: { enabled: true }, tenants: [{ name: 'a' }, { name: 'b', replicas: 2 }] } };
const NO_CRDS = { crds: { enabled: false } };
const chartNames = (files: object) => Object.keys(files).flatMap((path) => /^(.*)\/Chart\.yaml$/.exec(path)?.[1] ?? []);

describe('the files', () => {
  const files = filesOf(WITH_TENANTS);

  test('Trustee has charts only in a stack that has it', () => {
    expect(chartNames(filesOf())).toEqual(['kuadrant', 'kuadrant-instance']);
    expect(chartNames(files)).toEqual(['trustee-operator', 'kuadrant', 'kuadrant-instance', 'trustee-tenant']);
  });

  test('are the same at each run', () => expect(filesOf(WITH_TENANTS)).toEqual(files));

  test('use no hook, no lookup and nothing random', () => {
    const actions = Object.values(files)
      .join('')
      .match(/\{\{[^]*?\}\}/g)!
      .map((text) => text.replace(/"(\\.|[^"])*"/g, ''));
    expect(
      actions.filter((text) => /(?<![.$])\b(lookup|rand\w+|uuidv4|now|gen[A-Z]\w+)\b|\.Capabilities/.test(text)),
    ).toEqual([]);
    expect(Object.values(files).join('')).not.toContain('helm.sh/hook');
  });

  test('values.yaml leaves derived defaults unset, and is the same for both Kuadrant charts', () => {
    const values = parse(files['kuadrant/values.yaml']!);
    expect(values).toMatchObject({ version: '1.5.2', crds: { keep: true }, kuadrantOperator: { enabled: true } });
    expect([values.authorino.enabled, values.kuadrantOperator.image, values.kuadrantOperator.replicas]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect(files['kuadrant-instance/values.yaml']).toBe(files['kuadrant/values.yaml']);
  });

  test('the README lists what each operator takes at install time', () => {
    const keys = 'enabled image replicas resources nodeSelector tolerations affinity podAnnotations logLevel';
    for (const section of [
      'kuadrantOperator',
      'dnsOperator',
      'mcpGateway',
      'authorino.operator',
      'limitador.operator',
    ]) {
      for (const key of [...keys.split(' '), 'podDisruptionBudget.enabled', 'serviceMonitor.enabled']) {
        expect(files['kuadrant/README.md']).toContain(`| \`${section}.${key}\` |`);
      }
    }
  });

  test("helmfile does not wait for pods that may need the user's objects of the next chart", () => {
    const waits = (text: string) => parse(text).releases.find(({ name }: any) => name === 'kuadrant').wait;
    const secret = filesOf({}, (stack) => void new Resource(stack, 'redis', { apiVersion: 'v1', kind: 'Secret' }));
    expect([waits(files['helmfile.yaml']!), waits(secret['helmfile.yaml']!)]).toEqual([true, undefined]);
  });

  test("helmfile makes trustee-operator's namespace, though the stack's exists", () => {
    const { helmDefaults, releases } = parse(filesOf({ ...WITH_TENANTS, createNamespace: false })['helmfile.yaml']!);
    const made = releases.filter(({ createNamespace = helmDefaults.createNamespace }: any) => createNamespace);
    expect(made.map(({ namespace }: any) => namespace)).toEqual(['trustee-operator-system']);
  });

  test("a tenant's text that helmfile would resolve is warned of", async () => {
    const tenants = [{ name: 'a' }, { name: 'b', podAnnotations: { note: 'see ref+echo://x' } }];
    const cwd = scratch({ 'stack.json': JSON.stringify({ ...NO_CRDS, trustee: { tenants } }) });
    const { status, stderr } = await umbrella(['synth', 'stack.json', '--format', 'helm', '--out', 'out'], { cwd });
    expect([status, stderr.match(/tenants\/.*"/g)]).toEqual([0, ['tenants/b.yaml holds a text with "ref+echo://"']]);
  });

  test('another tenant adds its values file, and changes no template', () => {
    const tenants = [...WITH_TENANTS.trustee.tenants, { name: 'c'.repeat(63) }];
    const more = filesOf({ trustee: { ...WITH_TENANTS.trustee, tenants } });
    const changed = Object.keys(more).filter((path) => more[path] !== files[path]);
    expect(changed).toEqual([`tenants/${'c'.repeat(63)}.yaml`, 'helmfile.yaml']);
    expect(parse(more['helmfile.yaml']!).releases.at(-1).name).toHaveLength(53);
  });
});

describeWith(HELMS, 'the charts', () => {
  const folder = chartsOf(WITH_TENANTS);
  const plain = chartsOf(NO_CRDS);

  describe.each(HELMS)('with %s', (helm) => {
    const refusal = async (values: object, chart = join(plain, 'kuadrant')) => {
      const { status, stderr } = await tryTemplate(helm, chart, values);
      expect(status).toBe(1);
      return stderr;
    };

    test('pass a strict lint, and work when packaged', async () => {
      const names = chartNames(filesOf(WITH_TENANTS));
      const { stdout, stderr } = await run(helm, ['lint', '--strict', ...names], { cwd: folder });
      expect(stdout + stderr).not.toMatch(/WARNING|ERROR|Fail:/);
      const destination = scratch();
      await run(helm, ['package', ...names, '--destination', destination], { cwd: folder });
      expect(await template(helm, join(destination, 'kuadrant-instance-1.5.2.tgz'), {})).toHaveLength(3);
    });

    test.each([
      {},
      { crds: { keep: false }, dnsOperator: { crds: { enabled: false } } },
      { installCRDs: false, authorino: { crds: { enabled: true } } },
    ])('hold the CRDs as synthesis does, for %j', async (values) => {
      expect(comparable(await templateBoth(helm, folder, values))).toEqual(comparable(manifestsOf(values)));
    });

    test('follow the namespace of the release', async () => {
      const objects = await templateBoth(helm, plain, { namespace: 'edge' }, '--namespace', 'edge');
      expect(comparable(objects)).toEqual(comparable(manifestsOf({ ...NO_CRDS, namespace: 'edge' }), 'edge'));
      expect(await refusal({ namespace: 'edge' })).toContain('Pass --namespace edge');
    });

    test('take numbers from --set, which are of another type than those of a file', async () => {
      const set = 'limitador.replicas=0,limitador.listener.http.port=9000,authorino.evaluatorCacheSize=20000000';
      const values = {
        limitador: { replicas: 0, listener: { http: { port: 9000 } } },
        authorino: { evaluatorCacheSize: 2e7 },
      };
      const objects = await templateBoth(helm, plain, {}, '--set', set);
      expect(comparable(objects)).toEqual(comparable(manifestsOf({ ...NO_CRDS, ...values })));
    });

    test('keep the blank lines of a text that ends an object', async () => {
      const values = { authorino: { tracing: { endpoint: 'a\n\n' } }, limitador: { tracing: { endpoint: 'b\n\n\n' } } };
      expect(comparable(await templateBoth(helm, plain, values))).toEqual(
        comparable(manifestsOf({ ...NO_CRDS, ...values })),
      );
    });

    test('refuse what is mistyped, contradictory or fixed, and say why', async () => {
      expect(await refusal({ kuadrantOperator: { replica: 2 } })).toContain('replica');
      expect(await refusal({ kuadrantOperator: { replicas: 'two' } })).toContain('replicas');
      expect(await refusal({ dnsOperator: { podAnnotations: { a: '<no value>' } } })).toContain('Helm would delete');
      const all = await refusal({
        limitador: { replicas: 2, storage: { disk: {} } },
        authorino: { mode: 'direct', resources: { limits: { cpu: 1 } } },
        trustee: { operator: { enabled: true } },
      });
      expect(all).toMatch(/^limitador\.\S+: .*disk/im);
      expect(all).toContain('authorino.mode: can only be set at synthesis');
      expect(all).toMatch(/authorino.resources: .*Only with `mode: direct`/);
      expect(all).toContain('trustee.operator.enabled: can only be set at synthesis');
    });

    test('accept the defaults of a fixed section, or a part of it, and nothing else', async () => {
      const defaults = { trustee: { operator: { enabled: false }, tenants: [] }, gitops: { revision: null } };
      expect(await template(helm, join(plain, 'kuadrant-instance'), defaults)).toHaveLength(3);
      expect(await refusal({ trustee: { operator: { enable: false } } })).toContain('enable');
      const gitops = { repoUrl: 'https://git.example.com/a.git', path: 'prod' };
      const trustee = { operator: { enabled: false }, tenants: [{ name: 'a' }] };
      const chart = join(chartsOf({ ...NO_CRDS, gitops, trustee }), 'kuadrant-instance');
      const part = { gitops: { path: 'prod' }, trustee: { tenants: [{ name: 'b' }] } };
      expect(await template(helm, chart, part)).toHaveLength(3);
      expect(await refusal({ gitops: { path: 'dev' } }, chart)).toContain('gitops.path: can only be set at synthesis');
    });

    test('refuse a release in the namespace of a tenant that the values list', async () => {
      const values = { trustee: { tenants: WITH_TENANTS.trustee.tenants } };
      for (const chart of ['kuadrant', 'kuadrant-instance']) {
        const { status, stderr } = await tryTemplate(helm, join(folder, chart), values, '--namespace', 'b');
        expect(status).toBe(1);
        expect(stderr).toContain('trustee.tenants: has b, which is the namespace of this release');
      }
      expect(await template(helm, join(folder, 'kuadrant-instance'), values, '--namespace', 'c')).toHaveLength(3);
    });

    test("refuse global values, unless they are a parent chart's", async () => {
      const global = { imageRegistry: 'mirror.example.com' };
      expect(await refusal({ global })).toContain('global: no template reads it');
      const own = Object.entries(filesOf(NO_CRDS)).filter(([path]) => path.startsWith('kuadrant-instance/'));
      const parent = scratch({
        'Chart.yaml': 'apiVersion: v2\nname: parent\nversion: 1.0.0\n',
        ...Object.fromEntries(own.map(([path, text]) => [`charts/${path}`, text])),
      });
      expect(await template(helm, parent, { global })).toHaveLength(3);
    });

    test("make the resources' Namespace exactly when it is not the release's", async () => {
      const namespaces = async (resourceNamespace: string, release: string) => {
        const chart = join(chartsOf({ ...NO_CRDS, resourceNamespace }), 'kuadrant');
        const objects = await template(helm, chart, {}, '--namespace', release);
        return objects.filter(({ kind }) => kind === 'Namespace').map(({ metadata }) => metadata.name);
      };
      expect(await namespaces('servers', 'servers')).toEqual([]);
      expect(await namespaces('servers', 'edge')).toEqual(['servers']);
      expect(await namespaces('kuadrant-system', 'edge')).toEqual(['kuadrant-system']);
    });

    test('refuse to have a fixed option deleted', async () => {
      const chart = join(chartsOf({ ...NO_CRDS, resourceNamespace: 'servers' }), 'kuadrant');
      expect(await refusal({ resourceNamespace: null }, chart)).toContain(
        'resourceNamespace: can only be set at synthesis',
      );
    });

    test('accept the stack file as values', async () => {
      const stack = {
        ...NO_CRDS,
        ...WITH_TENANTS,
        'x-note': 'for anchors',
        formatVersion: 1,
        namespace: 'kuadrant-system',
        authorino: { mode: 'operator' },
        include: ['extra/map.yaml'],
        gitops: { repoUrl: 'https://git.example.com/a.git', path: 'prod' },
      };
      const map = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: extra }\n';
      const cwd = scratch({ 'stack.json': JSON.stringify(stack), 'extra/map.yaml': map });
      expect((await umbrella(['synth', 'stack.json', '--format', 'helm', '--out', 'out'], { cwd })).status).toBe(0);
      expect(await template(helm, join(cwd, 'out/kuadrant-instance'), stack)).toHaveLength(4);
      expect(readFileSync(join(cwd, 'out/kuadrant/fixed.yaml'), 'utf8')).not.toContain(cwd);
      const other = { ...stack, trustee: { tenants: [{ name: 'a' }] } };
      expect(await refusal(other)).toContain('trustee.tenants: can only be set at synthesis');
      const alone = chartsOf({ ...NO_CRDS, trustee: { tenants: [{ name: 'b' }] } });
      expect(await template(helm, join(alone, 'kuadrant-instance'), { trustee: other.trustee })).toHaveLength(3);
    });

    test("pass any text of the user's through unchanged", async () => {
      const texts = [...AWKWARD, '<no value>', '{{`', 'a\u0085b\x7f', '{', '{{ a }}\n{{- b }}\n'];
      const data = Object.fromEntries(
        texts.flatMap((text, index) => [
          [`k${index}`, text],
          [text, 'as a key'],
        ]),
      );
      const add = (stack: any) => {
        new Resource(stack, 'all', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'all' }, data });
        // At the end of a file, Helm trims white space.
        texts.forEach(
          (text, index) => new Resource(stack, `r${index}`, { apiVersion: 'v1', kind: 'ConfigMap', data: { text } }),
        );
      };
      expect(comparable(await templateBoth(helm, chartsOf(NO_CRDS, add), {}))).toEqual(
        comparable(manifestsOf(NO_CRDS, add)),
      );
    });

    test('a chart per phase has the same objects, and the CRDs alone in the first', async () => {
      const files = filesOf({ helm: { layout: 'phases' } });
      const phases = scratch(files);
      const rendered = await Promise.all(chartNames(files).map((name) => template(helm, join(phases, name), {})));
      expect(comparable(rendered.flat())).toEqual(comparable(manifestsOf()));
      expect(new Set(rendered[0]!.map(({ kind }) => kind))).toEqual(new Set(['CustomResourceDefinition']));
      const { releases } = parse(files['helmfile.yaml']!);
      expect(releases.slice(1).map(({ needs }: any) => needs)).toEqual(
        releases.slice(0, -1).map(({ name }: any) => [`kuadrant-system/${name}`]),
      );
    });
  });

  test('warnings, and those of a deprecated option among them, are in the notes', async () => {
    const args = ['install', 'x', join(plain, 'kuadrant'), '--dry-run=client', '--set', 'installCRDs=false'];
    const { stdout } = await run('helm', args, { env: { KUBECONFIG: join(scratch(), 'none') } });
    expect(stdout).toContain('Warning: installCRDs: is deprecated. Use crds.enabled instead.');
  });

  test('`umbrella check` reads what they render', async () => {
    const rendered = await Promise.all(
      ['kuadrant', 'kuadrant-instance'].map((name) => tryTemplate('helm', join(folder, name), {})),
    );
    const { status, stdout } = await umbrella(['check', '-'], { stdin: rendered.map((each) => each.stdout).join('') });
    expect([status, stdout]).toEqual([0, expect.not.stringMatching(/^error/m)]);
  });

  test("a tenant's checksum changes with its policy, and not with its replicas", async () => {
    const checksum = async (values: object) =>
      find(await template('helm', join(folder, 'trustee-tenant'), values), 'Deployment').spec.template.metadata
        .annotations;
    expect(await checksum({ replicas: 2 })).toEqual(await checksum({}));
    expect(await checksum({ resourcePolicy: { type: 'Permissive' } })).not.toEqual(await checksum({}));
  });

  test("the user's objects follow the release, and their CRDs come with the first chart", async () => {
    const charts = chartsOf(NO_CRDS, (stack) => {
      const subjects = [{ kind: 'ServiceAccount', name: 'a', namespace: 'kuadrant-system' }];
      new Resource(stack, 'b', {
        apiVersion: 'rbac.authorization.k8s.io/v1',
        kind: 'RoleBinding',
        metadata: { name: 'b' },
        subjects,
      });
      const data = { name: 'x', namespace: 'kuadrant-system' };
      new Resource(stack, 'c', {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'c', namespace: 'apps' },
        data,
      });
      new Resource(stack, 'd', {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: 'ds.a.io' },
      });
    });
    const second = await template('helm', join(charts, 'kuadrant-instance'), {}, '--namespace', 'edge');
    expect(find(second, 'RoleBinding')).toMatchObject({
      metadata: { namespace: 'edge' },
      subjects: [{ namespace: 'edge' }],
    });
    expect(find(second, 'ConfigMap')).toMatchObject({
      metadata: { namespace: 'apps' },
      data: { namespace: 'kuadrant-system' },
    });
    expect(find(await template('helm', join(charts, 'kuadrant'), {}), 'CustomResourceDefinition').metadata.name).toBe(
      'ds.a.io',
    );
  });

  test('components that the app constructs are in the charts, with their CRDs ahead of their resources', async () => {
    const options = { kuadrantOperator: { enabled: false } };
    const add = (stack: any) => void new Authorino(stack, 'own', { name: 'own' });
    const charts = chartsOf(options, add);
    expect(comparable(await templateBoth('helm', charts, {}))).toEqual(comparable(manifestsOf(options, add)));
    const second = await template('helm', join(charts, 'kuadrant-instance'), {});
    expect(second.map(({ kind }) => kind)).toEqual(['Authorino']);
  });

  test.each([
    ['helm', { kuadrantOperator: { enabled: false } }, 'on'],
    ['helm3', NO_CRDS, 'off'],
  ])('with %s, values reach what a component that the app constructs inherits', async (helm, options, state) => {
    const add = (stack: any) => {
      new Authorino(stack, 'own', { name: 'own', mode: 'direct' });
      new Limitador(stack, 'own!', { name: 'one' });
      new Limitador(stack, 'own?', { name: 'two', namespace: 'apps', containerRegistry: 'own.example.com' });
    };
    const charts = chartsOf(options, add);
    const values = {
      namespace: 'edge',
      version: '1.5.0',
      containerRegistry: 'mirror.example.com/k',
      imagePullSecrets: ['pull'],
      networkPolicies: true,
      crds: { enabled: true, keep: false },
    };
    expect(comparable(await templateBoth(helm, charts, values, '--namespace', 'edge'))).toEqual(
      comparable(manifestsOf({ ...options, ...values }, add), 'edge'),
    );
    const { stderr } = await tryTemplate(helm, join(charts, 'kuadrant'), { limitador: { enabled: state === 'on' } });
    expect(stderr).toContain(`limitador.enabled: can be switched ${state} only at synthesis`);
  });

  test("a tenant's chart refuses a name that its objects cannot take", async () => {
    const charts = chartsOf({ ...NO_CRDS, trustee: { tenants: [{ name: 'd' }] } }, (stack) => {
      new Resource(stack, 'm', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'm', namespace: 'd' } });
    });
    const attempt = (name: string, chart: string) =>
      run('helm', ['template', name, chart], { cwd: charts, allowFailure: true });
    expect((await attempt('a.b', './trustee-tenant')).stderr).toContain('cannot be that of a namespace');
    expect((await attempt('e', './trustee-tenant-d')).stderr).toContain('name: must be d');
    expect(readFileSync(join(charts, 'trustee-tenant-d/README.md'), 'utf8')).toContain('--values tenants/d.yaml');
    expect((await attempt('d', './trustee-tenant-d')).status).toBe(0);
  });

  describeWith(['helmfile'], 'helmfile', () => {
    test('renders the whole Plan, with tenants that the app adds, changes or puts objects beside', async () => {
      const tenants = [{ name: 'a' }, { name: 'b', replicas: 2 }, { name: 'c' }, { name: 'd' }];
      const options = {
        ...NO_CRDS,
        containerRegistry: 'r.example.com',
        trustee: { ...WITH_TENANTS.trustee, defaults: { labels: { a: 'b' } }, tenants },
      };
      const add = (stack: any, app: any) => {
        for (const name of ['b', 'c']) stack.tenants.get(name).object('Service').metadata.addLabel('patched', 'yes');
        new Resource(stack, 'm', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'm', namespace: 'd' } });
        new TrusteeTenant(stack, 'e', { name: 'e', imagePullPolicy: 'Never' });
        new TrusteeTenant(app, 'f', { name: 'f' });
      };
      const files = filesOf(options, add);
      expect(chartNames(files).slice(3)).toEqual(['', '-b', '-d', '-f'].map((suffix) => `trustee-tenant${suffix}`));
      const env = { HELMFILE_UPGRADE_NOTICE_DISABLED: 'true', HELMFILE_CACHE_HOME: scratch() };
      const { stdout } = await run('helmfile', ['template', '--skip-deps'], { cwd: scratch(files), env });
      // Helm makes the namespaces that releases are kept in.
      const expected = planOf(options, add)
        .objects.map(({ manifest }) => manifest)
        .filter(({ metadata }) => metadata.name !== 'trustee-operator-system');
      expect(comparable(documentsOf(stdout))).toEqual(comparable(expected));
    });
  });
});
