import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Authorino, Limitador } from '../../src';
import { errorsOf, find, manifestsOf, planOf } from '../support/stack';
import { merged } from './leaves';
import { alone, containerOf, DIRECT, direct, envOf, EVERYTHING, namesOf, ofKind, podOf } from './support';

const CRD = 'CustomResourceDefinition';
const KEEP = {
  'helm.sh/resource-policy': 'keep',
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
};
const BUSY = { highAvailability: true, networkPolicies: true, imagePullSecrets: ['pull'] };
const SHAPES: [string, any][] = [
  ['with operators', { ...EVERYTHING, ...BUSY }],
  ['in direct mode', merged(DIRECT, BUSY, { limitador: { storage: { disk: {} } } })],
];

function imagesIn(manifests: readonly any[]): string[] {
  const all = ofKind(manifests, 'Deployment').flatMap((deployment) => [
    containerOf(deployment).image,
    ...Object.entries(envOf(deployment)).flatMap(([name, value]) => (name.startsWith('RELATED_IMAGE_') ? value : [])),
  ]);
  return all.sort();
}

describe.each([
  ['1.5.0', 'v0.25.1', 'v0.26.1', 'v0.18.2', 'v2.4.1', 'v0.17.0', 'v0.4.0', 'v0.2.0'],
  ['1.5.1', 'v0.25.2', 'v0.26.2', 'v0.18.3', 'v2.4.2', 'v0.17.1', 'v0.4.1', 'v0.2.1'],
  ['1.5.2', 'v0.25.2', 'v0.26.2', 'v0.18.3', 'v2.4.2', 'v0.17.1', 'v0.4.1', 'v0.2.1'],
] as const)('release %s', (version, authorinoOp, authorino, limitadorOp, limitador, dns, plugin, portal) => {
  const servers = [`authorino:${authorino}`, `limitador:${limitador}`];
  const kuadrant = [
    ...[...servers, `authorino-operator:${authorinoOp}`, `limitador-operator:${limitadorOp}`, `dns-operator:${dns}`],
    ...[`kuadrant-operator:v${version}`, 'wasm-shim:v0.14.1', `developer-portal-controller:${portal}`],
    ...[`console-plugin:${plugin}`, 'console-plugin:v0.1.5-2'],
  ];
  const mcp = ['mcp-controller:v0.9.0', 'mcp-gateway:v0.9.0'];
  const at = (registry: string, images: string[]) => images.map((image) => `${registry}/${image}`).sort();

  test('selects every tag', () => {
    const wanted = [...at('ghcr.io/kuadrant', mcp), ...at('quay.io/kuadrant', kuadrant)];
    expect(imagesIn(manifestsOf({ ...EVERYTHING, version }))).toEqual(wanted);
    expect(imagesIn(manifestsOf({ ...DIRECT, version }))).toEqual(at('quay.io/kuadrant', servers));
  });

  test('containerRegistry reaches every image, and the Plan lists the same ones', () => {
    const shared = { version, containerRegistry: 'mirror.example:5000/team' };
    const plan = planOf({ ...EVERYTHING, ...shared });
    const wanted = at(shared.containerRegistry, [...kuadrant, ...mcp]);
    expect(imagesIn(plan.objects.map(({ manifest }) => manifest))).toEqual(wanted);
    expect(plan.components.flatMap(({ images = [] }) => images).sort()).toEqual(wanted);
    expect(imagesIn(manifestsOf({ ...DIRECT, ...shared }))).toEqual(at(shared.containerRegistry, servers));
  });

  test.each(SHAPES)('the pull policy and secrets reach every pod %s', (_name, options) => {
    const deployments = ofKind(manifestsOf({ ...options, version, imagePullPolicy: 'Never' }), 'Deployment');
    expect(deployments.length).toBeGreaterThan(1);
    for (const deployment of deployments) {
      expect(containerOf(deployment).imagePullPolicy).toBe('Never');
      expect(podOf(deployment).imagePullSecrets).toEqual([{ name: 'pull' }]);
    }
  });
});

describe('pods that operators make', () => {
  const pull = [{ name: 'pull' }];

  test('get the pull policy and secrets through their resource, or else their ServiceAccount', () => {
    const manifests = manifestsOf({ imagePullPolicy: 'Never', imagePullSecrets: ['pull'] });
    expect(find(manifests, 'Authorino').spec.imagePullPolicy).toBe('Never');
    expect(find(manifests, 'Limitador').spec.imagePullSecrets).toEqual(pull);
    for (const name of ['authorino-authorino', 'developer-portal-controller-manager']) {
      expect(find(manifests, 'ServiceAccount', name).imagePullSecrets).toEqual(pull);
    }
  });

  test("leave a ServiceAccount's secrets to OpenShift", () => {
    const accounts = ofKind(manifestsOf({ openshift: true, imagePullSecrets: ['pull'] }), 'ServiceAccount');
    expect(accounts.filter(({ imagePullSecrets }) => imagePullSecrets)).toEqual([]);
  });

  test.each([
    ['authorino', 'Authorino', Authorino, 'v0.26.2'],
    ['limitador', 'Limitador', Limitador, 'v2.4.2'],
  ] as const)("name %s's image when the operator's default is not theirs", (server, kind, construct, tag) => {
    const elsewhere = alone(server, 'operator', { operator: { enabled: false } });
    expect(find(manifestsOf(elsewhere), kind).spec.image).toBeUndefined();
    const mirrored = manifestsOf({ ...elsewhere, containerRegistry: 'mirror.example' });
    expect(find(mirrored, kind).spec.image).toBe(`mirror.example/${server}:${tag}`);

    const two = manifestsOf({ [server]: { image: 'own.example/fork:1' } }, (stack) => {
      new construct(stack, 'second', { name: 'second' });
    });
    expect(find(two, kind, 'second').spec.image).toBe(`quay.io/kuadrant/${server}:${tag}`);
  });
});

test('an image can be replaced by digest, and the registry leaves it alone', () => {
  const image = `own.example/fork@sha256:${'a'.repeat(64)}`;
  const relatedImages = { wasmShim: image, developerPortal: image, consolePlugin: image, consolePluginPf5: image };
  const manifests = manifestsOf({
    containerRegistry: 'mirror.example',
    kuadrantOperator: { image, relatedImages },
    authorino: { image, operator: { image } },
    limitador: { image, operator: { image } },
    dnsOperator: { image },
    mcpGateway: { enabled: true, image, brokerImage: image },
  });
  expect(imagesIn(manifests)).toEqual(Array(12).fill(image));
  expect([find(manifests, 'Authorino').spec.image, find(manifests, 'Limitador').spec.image]).toEqual([image, image]);
});

test('the resources hold only what Kuadrant needs, whatever the release and registry', () => {
  const manifests = manifestsOf({ version: '1.5.0', containerRegistry: 'mirror.example' });
  const off = { tls: { enabled: false } };
  const needed = { clusterWide: true, supersedingHostSubsets: true, listener: off, oidcServer: off };
  expect(find(manifests, 'Authorino').spec).toEqual(needed);
  expect(find(manifests, 'Limitador').spec).toEqual({});
  expect(find(manifestsOf({ limitador: { limits: [] } }), 'Limitador').spec).toEqual({});
});

describe.each(SHAPES)('%s', (_name, options) => {
  const manifests = manifestsOf(options);

  test('every object and pod has the standard labels', () => {
    const pods = ofKind(manifests, 'Deployment').map(({ spec }) => spec.template);
    const keys = ['name', 'instance', 'component', 'part-of', 'managed-by'].map((key) => `app.kubernetes.io/${key}`);
    for (const { metadata } of [...manifests, ...pods]) {
      expect(Object.keys(metadata.labels)).toEqual(expect.arrayContaining(keys));
    }
  });

  test('exactly the CRDs, namespaces and claims carry every keep marker', () => {
    for (const { kind, metadata } of manifests) {
      const kept = [CRD, 'Namespace', 'PersistentVolumeClaim'].includes(kind);
      expect([kind, metadata.annotations]).toEqual([kind, kept ? KEEP : undefined]);
    }
    expect(JSON.stringify(find(manifests, 'Namespace'))).not.toContain('pod-security');
  });

  test("no selector changes with the release, or with a user's labels", () => {
    const labels = { team: 'a', app: 'mine', 'control-plane': 'mine', 'app.kubernetes.io/name': 'mine' };
    const own = { labels, podLabels: labels };
    const server = options.kuadrantOperator ? own : { labels, operator: own };
    const sections = { kuadrantOperator: own, dnsOperator: own, mcpGateway: own, authorino: server, limitador: server };
    const changed = manifestsOf(merged(options, sections, { version: '1.5.0' }));
    const selectors = (all: any[]) => all.map(({ spec }) => spec?.selector ?? spec?.podSelector);
    expect(selectors(changed)).toEqual(selectors(manifests));
    for (const { spec } of ofKind(changed, 'Deployment')) {
      expect(spec.template.metadata.labels).toMatchObject({ team: 'a', ...spec.selector.matchLabels });
      expect(spec.template.metadata.labels['app.kubernetes.io/name']).not.toBe('mine');
    }
  });

  test('another namespace leaves no trace of the default', () => {
    expect(JSON.stringify(manifests)).toContain('kuadrant-system');
    expect(JSON.stringify(planOf({ ...options, namespace: 'edge' }))).not.toContain('kuadrant-system');
  });

  test('on OpenShift no user or group id is fixed', () => {
    const ids = /"(runAsUser|runAsGroup|fsGroup)"/;
    expect(JSON.stringify(ofKind(manifests, 'Deployment'))).toMatch(ids);
    expect(JSON.stringify(ofKind(manifestsOf({ ...options, openshift: true }), 'Deployment'))).not.toMatch(ids);
  });
});

test('part-of and component select all the controllers, and no server', () => {
  const controllers = (options: object) =>
    ofKind(manifestsOf(options), 'Deployment')
      .map(({ spec }) => spec.template.metadata.labels)
      .filter((labels) => labels['app.kubernetes.io/part-of'] === 'kuadrant')
      .filter((labels) => labels['app.kubernetes.io/component'] === 'controller');
  expect([controllers(EVERYTHING).length, controllers(DIRECT).length]).toEqual([5, 0]);
});

describe('namespaces', () => {
  test('are emitted unless they are known to exist', () => {
    expect(namesOf(manifestsOf({ createNamespace: false }), 'Namespace')).toEqual([]);
    expect(namesOf(manifestsOf({ namespace: 'default' }), 'Namespace')).toEqual([]);
  });

  test('resourceNamespace takes the three resources, and no operator', () => {
    const manifests = manifestsOf({ resourceNamespace: 'instance' });
    const moved = manifests.filter(({ metadata }) => metadata.namespace === 'instance');
    expect(moved.map(({ kind }) => kind)).toEqual(['Authorino', 'Limitador', 'Kuadrant']);
    expect(namesOf(manifests, 'Namespace')).toEqual(['instance', 'kuadrant-system']);
  });
});

describe('CRDs', () => {
  const crdsOf = (options: object) => ofKind(manifestsOf(options), CRD);
  const LIMITADORS = 'limitadors.limitador.kuadrant.io';

  test.each([
    [{}, 18],
    [EVERYTHING, 21],
    [DIRECT, 1],
    [{ crds: { enabled: false } }, 0],
    [{ dnsOperator: { crds: { enabled: false } } }, 16],
    [{ crds: { enabled: false }, authorino: { crds: { enabled: true } } }, 2],
    [{ installCRDs: false }, 0],
    [{ installCRDs: false, crds: { enabled: true } }, 18],
  ])('%j gives %d', (options, count) => {
    expect(crdsOf(options)).toHaveLength(count);
  });

  test('keep can be set for all, and for one', () => {
    const kept = crdsOf({ crds: { keep: false }, limitador: { crds: { keep: true } } });
    expect(kept.filter(({ metadata }) => metadata.annotations).map(({ metadata }) => metadata.name)).toEqual([
      LIMITADORS,
    ]);
  });

  describe('from files', () => {
    const folder = mkdtempSync(join(tmpdir(), 'umbrella-crds-'));
    afterAll(() => rmSync(folder, { recursive: true }));
    const save = (group: string) => {
      const metadata = { name: LIMITADORS, uid: '1', annotations: { note: 'x', 'meta.helm.sh/release-name': 'old' } };
      const crd = { apiVersion: 'apiextensions.k8s.io/v1', kind: CRD, metadata, spec: { group }, status: {} };
      writeFileSync(join(folder, 'crd.json'), JSON.stringify(crd));
      writeFileSync(join(folder, 'kustomization.yaml'), 'resources: [crd.json]');
    };

    test("are taken as they are now, without a cluster's or another release's marks", () => {
      for (const group of ['first', 'second']) {
        save(group);
        const crd = find(manifestsOf({ limitador: { crds: { from: folder } } }), CRD, LIMITADORS);
        expect([crd.spec, crd.status, crd.metadata.uid]).toEqual([{ group }, undefined, undefined]);
        expect(crd.metadata.annotations).toEqual({ note: 'x', ...KEEP });
      }
    });

    test('must all be there', () => {
      save('first');
      const errors = errorsOf({ crds: { from: folder } });
      expect(errors.map(({ field }) => field)).toEqual(['crds.from', 'crds.from', 'crds.from']);
      expect(errors[1]!.message).toContain('authconfigs.authorino.kuadrant.io');
    });

    test('name a path that does not exist', () => {
      expect(() => manifestsOf({ crds: { from: join(folder, 'gone') } })).toThrow(/gone/);
    });
  });
});

describe('deprecated options work, and warn with their replacement', () => {
  test.each([
    [{ installCRDs: true }, 'installCRDs', 'crds.enabled'],
    [{ authorino: { listener: { port: 9000 } } }, 'authorino.listener.port', 'listener.ports.grpc'],
    [{ limitador: { version: 'v2.3.0' } }, 'limitador.version', 'image'],
  ])('%j', (options, field, replacement) => {
    const remedy = `Use ${replacement} instead.`;
    expect(planOf(options).warnings).toMatchObject([{ severity: 'warning', field, remedy }]);
  });

  test('in the new spelling', () => {
    const options = { authorino: { listener: { port: 9000 } }, limitador: { version: 'v2.3.0' } };
    const manifests = manifestsOf({ ...options, containerRegistry: 'mirror.example' });
    expect(find(manifests, 'Authorino').spec.listener).toEqual({ ports: { grpc: 9000 }, tls: { enabled: false } });
    expect(find(manifests, 'Limitador').spec).toEqual({ image: 'mirror.example/limitador:v2.3.0' });
  });
});

test("a user's text is not expanded as a variable", () => {
  const { args } = containerOf(find(direct('limitador', { metricLabelsDefault: '"$(HOME)"' }), 'Deployment'));
  expect(args).toContain('"$$(HOME)"');
});
