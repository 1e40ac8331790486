import { manifestsOf } from '../support/stack';

export type Server = 'authorino' | 'limitador';
export type Mode = 'operator' | 'direct';

export const NO_KUADRANT = { kuadrantOperator: { enabled: false } };
export const REDIS = { redis: { configSecretRef: { name: 'redis' } } };
export const MCP = {
  enabled: true,
  extension: { targetRef: { name: 'edge', namespace: 'gateways', sectionName: 'mcp' } },
};
/** Every Kuadrant component, with its operators. */
export const EVERYTHING = { mcpGateway: MCP };
/** Both servers in direct mode. */
export const DIRECT = {
  ...NO_KUADRANT,
  authorino: { enabled: true, mode: 'direct' },
  limitador: { enabled: true, mode: 'direct' },
} as const;

/** The options of a stack that holds one server and no Kuadrant. */
export function alone(server: Server, mode: Mode, options: object = {}, shared: object = {}): any {
  return { ...NO_KUADRANT, ...shared, [server]: { enabled: true, mode, ...options } };
}

export const direct = (server: Server, options?: object, shared?: object): any[] =>
  manifestsOf(alone(server, 'direct', options, shared));

export const ofKind = (manifests: readonly any[], kind: string): any[] => manifests.filter((m) => m.kind === kind);
export const namesOf = (manifests: readonly any[], kind: string): string[] =>
  ofKind(manifests, kind).map(({ metadata }) => metadata.name);
export const podOf = (deployment: any): any => deployment.spec.template.spec;
export const containerOf = (deployment: any): any => podOf(deployment).containers[0];
export const envOf = (deployment: any): Record<string, string> =>
  Object.fromEntries((containerOf(deployment).env ?? []).map(({ name, value }: any) => [name, value]));

/** A role as a sorted list of single permissions, so that the grouping of its rules does not matter. */
export function permissionsIn(role: any): string[] {
  const all = role.rules.flatMap((rule: any) =>
    (rule.apiGroups ?? ['(url)']).flatMap((group: string) =>
      (rule.resources ?? rule.nonResourceURLs).flatMap((resource: string) =>
        rule.verbs.map((verb: string) => `${verb} ${group}/${resource} ${rule.resourceNames ?? ''}`.trim()),
      ),
    ),
  );
  return [...new Set<string>(all)].sort();
}

/** What a ServiceAccount may do, each with the namespace where, or `*`. */
export function permissionsOf(manifests: readonly any[], { metadata: account }: any): string[] {
  const all = manifests
    .filter(({ subjects }) => subjects?.some((s: any) => s.name === account.name && s.namespace === account.namespace))
    .flatMap(({ roleRef, metadata: { namespace } }) => {
      const role = ofKind(manifests, roleRef.kind).find(
        ({ metadata }) => metadata.name === roleRef.name && (metadata.namespace ?? namespace) === namespace,
      );
      return permissionsIn(role).map((permission) => `${namespace ?? '*'}: ${permission}`);
    });
  return [...new Set(all)].sort();
}
