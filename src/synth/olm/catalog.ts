import { dig, type Manifest } from '../../core/manifest';
import type { Contents } from './contents';
import { ownedApis, relatedImages } from './csv';
import { bundleName, type OlmSettings, upgradeEdge } from './settings';

/** A file-based catalog with one package, one channel and this bundle. */
export function catalog(settings: OlmSettings, contents: Contents, csv: Manifest): object[] {
  const { packageName, channel, version, bundleImage } = settings;
  const name = bundleName(settings);
  const shown = ['displayName', 'description', 'provider', 'installModes', 'minKubeVersion'];
  const metadata = {
    annotations: csv.metadata.annotations,
    ...Object.fromEntries(shown.map((key) => [key, dig(csv.spec, key)])),
    crdDescriptions: dig(csv.spec, 'customresourcedefinitions'),
  };
  return [
    { schema: 'olm.package', name: packageName, defaultChannel: channel },
    { schema: 'olm.channel', package: packageName, name: channel, entries: [{ name, ...upgradeEdge(settings) }] },
    {
      schema: 'olm.bundle',
      package: packageName,
      name,
      image: bundleImage,
      properties: [
        { type: 'olm.package', value: { packageName, version } },
        ...ownedApis(contents).map(({ group, kind, version }) => ({
          type: 'olm.gvk',
          value: { group, kind, version },
        })),
        { type: 'olm.csv.metadata', value: metadata },
      ],
      relatedImages: [{ name: 'bundle', image: bundleImage }, ...relatedImages(contents)],
    },
  ];
}

/** OLM v1 only reads `/configs`. OLM v0 runs the image, which is why it is built on opm. */
export const CATALOG_DOCKERFILE = `ARG OPM_IMAGE=quay.io/operator-framework/opm:latest
FROM \${OPM_IMAGE}
LABEL operators.operatorframework.io.index.configs.v1=/configs
COPY configs /configs
RUN ["/bin/opm", "serve", "/configs", "--cache-dir=/tmp/cache", "--cache-only"]
ENTRYPOINT ["/bin/opm"]
CMD ["serve", "/configs", "--cache-dir=/tmp/cache"]
`;
