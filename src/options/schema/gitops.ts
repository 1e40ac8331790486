import { boolean, choice, integer, list, object, type Schema, string } from '../../apis/schema';

const label = (maxLength: number): Schema => ({
  pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$',
  maxLength,
  'x-expected': 'lower-case letters, digits and inner hyphens',
});
const objectName: Schema = {
  pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$',
  maxLength: 253,
  'x-expected': 'lower-case letters, digits, and inner hyphens and dots',
};
const duration: Schema = {
  pattern: '^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$',
  'x-expected': 'a duration with a unit, such as 90s or 10m',
};
const NUMBER = '(0|[1-9][0-9]*)';
const version: Schema = {
  pattern: `^${NUMBER}\\.${NUMBER}\\.${NUMBER}(-[0-9a-z]+([-.][0-9a-z]+)*)?$`,
  maxLength: 22,
  'x-expected': 'a lower-case semantic version with no "v" and no "+", such as 1.5.2 or 1.5.3-rc.1',
};
const image: Schema = {
  pattern: '^[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]+)?(/[a-z0-9][-a-z0-9._]*)+(:\\w[-\\w.]*|@sha256:[0-9a-f]{64})$',
  'x-expected': 'an image with its registry and a tag or digest, such as registry.example.com/team/name:v1',
};

const argocd = object(
  'Settings of `--format argocd`.',
  {
    namespace: string('The namespace that Argo CD runs in.', { ...label(63), default: 'argocd' }),
    project: string('The AppProject of the Applications.', { ...objectName, default: 'default' }),
    destination: object(
      'The cluster to deploy to, by `server` or by `name`.',
      {
        server: string("The URL of the cluster's API server.", {
          pattern: '^https?://\\S+$',
          'x-expected': 'a URL',
        }),
        name: string('The name under which Argo CD knows the cluster.', { minLength: 1 }),
      },
      { title: 'ArgoCdDestination', 'x-default': 'the cluster that Argo CD runs in' },
    ),
    automated: boolean('Sync each commit and undo drift without being asked.', { default: true }),
    retryRefresh: boolean(
      'Retry a failed automated sync with the newest commit, so that a fix is taken up. Set it to false for Argo CD ' +
        '3.1 and older, whose CRD refuses the field.',
      { default: true },
    ),
    timeout: string(
      'How long a Kuadrant or Trustee resource may stay unready before its health check fails it. `0s` means for ever.',
      { ...duration, default: '10m' },
    ),
    pruneRemovedTenants: boolean(
      "Delete a tenant's workloads when its Application goes. Its namespace, claims and Secrets stay either way. " +
        "Moving the output folder or deleting the ApplicationSet removes every tenant's Application.",
      { default: false },
    ),
  },
  { title: 'ArgoCdOptions' },
);

const flux = object(
  'Settings of `--format flux`.',
  {
    namespace: string('The namespace of the Kustomizations.', { ...label(63), default: 'flux-system' }),
    sourceRef: object(
      'A source that exists already, such as the GitRepository `flux-system`. It replaces `repoUrl` and `revision`.',
      {
        kind: choice('The kind of source.', ['GitRepository', 'OCIRepository', 'Bucket'], { default: 'GitRepository' }),
        name: string('Its name.', objectName),
        namespace: string('Its namespace.', { ...label(63), 'x-default': 'that of the Kustomizations' }),
      },
      { title: 'FluxSourceRef', required: ['name'], 'x-default': 'a GitRepository that is written with the rest' },
    ),
    secretName: string('The Secret that holds the credentials for `repoUrl`.', objectName),
    serviceAccountName: string('The ServiceAccount that Flux applies as.', {
      ...objectName,
      'x-default': "the controller's own",
    }),
    kubeConfigSecretName: string('The Secret that holds the kubeconfig of another cluster to deploy to.', objectName),
    decryptionSecretName: string(
      'The Secret that holds the keys for objects that are encrypted with SOPS.',
      objectName,
    ),
    interval: string('How often drift is corrected.', { ...duration, default: '10m' }),
    timeout: string('How long one phase may take to become healthy.', { ...duration, default: '5m' }),
    shards: integer('How many Kustomizations share the tenants. Changing it deletes and restarts nothing.', {
      minimum: 1,
      maximum: 256,
      default: 16,
    }),
  },
  { title: 'FluxOptions' },
);

/** Where the output lives in Git, and how Argo CD or Flux applies it. */
export const gitopsSchema = object(
  'Where the output lives in Git. `--format argocd` and `--format flux` need it.',
  {
    repoUrl: string('The repository that the output is committed to.', {
      pattern: '^([a-z][a-z0-9+]*://\\S+|[^\\s@/:]+@[^\\s@/:]+:\\S+)$',
      'x-expected': 'a Git URL, such as https://git.example.com/platform.git or git@git.example.com:platform.git',
    }),
    path: string("The output folder, from the repository's root. In a fleet each cluster's folder is added to it.", {
      minLength: 1,
    }),
    revision: string('A branch, a full commit hash, or a full reference such as `refs/tags/v1`.', {
      pattern: '^\\S+$',
      'x-expected': 'a Git revision with no spaces',
      default: 'main',
    }),
    name: string("Names the Application, and starts the Kustomizations' names. In a fleet the cluster's is added.", {
      ...label(40),
      default: 'kuadrant',
    }),
    argocd,
    flux,
  },
  { title: 'GitOpsOptions' },
);

/** The package, version and images of the OLM bundle. */
export const olmSchema = object(
  'Settings of `--format olm`.',
  {
    packageName: string('The OLM package. It must differ from the packages of upstream.', {
      ...label(39),
      default: 'kuadrant-umbrella',
    }),
    version: string("The bundle's version. Raise it whenever the bundle changes.", {
      ...version,
      'x-default': 'the Kuadrant release',
    }),
    channel: string('The channel that the bundle is published in.', { ...objectName, default: 'stable' }),
    replaces: string('The version that this one replaces. Any lower version can upgrade to it even so.', version),
    skips: list('Versions that must never be installed again.', string(undefined, version)),
    bundleImage: string('Where you push the bundle image.', {
      ...image,
      'x-default': '`<containerRegistry>/<packageName>-bundle:v<version>`',
    }),
    catalogImage: string('Where you push the catalog image. The cluster polls it for new versions.', {
      ...image,
      'x-default': '`<containerRegistry>/<packageName>-catalog:<channel>`',
    }),
    serviceAccountName: string(
      "The ServiceAccount that OLM v1 installs as, in the stack's namespace. It needs one before operator-controller 1.11.0.",
      objectName,
    ),
    noServiceAccount: boolean('Your OLM needs no `serviceAccountName`, so do not warn that there is none.', {
      default: false,
    }),
  },
  { title: 'OlmOptions' },
);
