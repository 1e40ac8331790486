import { posix } from 'node:path';
import type { Reviewer } from '../output/folder';

const CRD_FILE = /^(.*\bbundle)\/manifests\/(.+)\.customresourcedefinition\.yaml$/;

/** Warns when a CRD leaves a bundle. No keep marker holds there, and `crds.enabled: false` sounds harmless. */
export const reviewOlm: Reviewer = (name, warn) => {
  const dropped = new Map<string, string[]>();
  return {
    see({ path, after }) {
      const [, bundle, crd] = CRD_FILE.exec(path) ?? [];
      if (bundle && crd && after === undefined) dropped.set(bundle, [...(dropped.get(bundle) ?? []), crd]);
    },

    conclude(files) {
      for (const [bundle, crds] of dropped) {
        if (!files.has(`${bundle}/Dockerfile`)) continue;
        warn({
          check: 'options',
          severity: 'warning',
          location: { file: posix.join(name, bundle) },
          message: `no longer holds ${crds.join(', ')}. An upgrade under OLM v1 deletes such a CRD, with all its resources`,
          remedy: 'Before you publish the bundle, make sure that no cluster needs them.',
        });
      }
    },
  };
};
