/** The image tags of one Kuadrant release. */
export type ImageTags = Readonly<Record<keyof typeof V1_5_0, string>>;

const V1_5_0 = {
  kuadrantOperator: 'v1.5.0',
  authorinoOperator: 'v0.25.1',
  authorino: 'v0.26.1',
  limitadorOperator: 'v0.18.2',
  limitador: 'v2.4.1',
  dnsOperator: 'v0.17.0',
  wasmShim: 'v0.14.1',
  consolePlugin: 'v0.4.0',
  consolePluginPf5: 'v0.1.5-2',
  developerPortal: 'v0.2.0',
  // These two are released apart from Kuadrant.
  mcpGateway: 'v0.9.0',
  trustee: 'v0.21.0',
};

const V1_5_1: ImageTags = {
  ...V1_5_0,
  kuadrantOperator: 'v1.5.1',
  authorinoOperator: 'v0.25.2',
  authorino: 'v0.26.2',
  limitadorOperator: 'v0.18.3',
  limitador: 'v2.4.2',
  dnsOperator: 'v0.17.1',
  consolePlugin: 'v0.4.1',
  developerPortal: 'v0.2.1',
};

/** The only place where a version is written. Oldest first; the last is the default. */
export const RELEASES: Readonly<Record<string, ImageTags>> = {
  '1.5.0': V1_5_0,
  '1.5.1': V1_5_1,
  '1.5.2': { ...V1_5_1, kuadrantOperator: 'v1.5.2' },
};

export const VERSIONS: readonly string[] = Object.keys(RELEASES);
export const DEFAULT_VERSION = VERSIONS.at(-1) as string;
