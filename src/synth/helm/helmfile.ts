import { GENERATED_HEADER } from '../yaml';
import { toYaml } from '../yaml/emit';
import type { HelmRelease } from './model';

/** Helmfile replaces a text such as `ref+file://x` in a values file with what it refers to, and has no escape for it. */
export const referenceIn = (values: string): string | undefined => /ref\+[^+:\s]*:\/\//.exec(values)?.[0];

/**
 * @param createNamespace whether Helm is to make the namespaces that the releases are kept in.
 * @param namespaces those that the Plan has, and that Helm must make in any case.
 */
export function helmfile(
  releases: readonly HelmRelease<{ name: string }>[],
  createNamespace: boolean,
  namespaces: ReadonlySet<string>,
): string {
  const entries = releases.map(({ name, namespace, chart, needs, wait, values, addon, createNamespace: own }) => ({
    name,
    namespace,
    createNamespace: own ?? ((!createNamespace && namespaces.has(namespace)) || undefined),
    chart: `./${chart.name}`,
    needs: needs.length > 0 ? needs.map((other) => `${other.namespace}/${other.name}`) : undefined,
    wait: wait || undefined,
    waitForJobs: addon ? true : undefined,
    // Its subchart is in place, and Helm would write a lock file beside it.
    skipDeps: addon ? true : undefined,
    // `helmfile apply` compares every release before it installs the first, when the CRDs are not there yet.
    disableValidationOnInstall: needs.length > 0 || undefined,
    values: values && [values.path],
  }));
  return GENERATED_HEADER + toYaml({ helmDefaults: { createNamespace, timeout: 600 }, releases: entries });
}
