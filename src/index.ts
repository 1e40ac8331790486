export { type Finding, type Location, OptionsError, type Severity, UmbrellaError } from './core/finding';
export type { GroupKind, Manifest, ManifestMetadata, StringMap } from './core/manifest';
export { Phase } from './core/phase';
export type * from './core/plan';
export { declareExternal, setPhase } from './core/marks';
export { Resource, type ResourceProps } from './core/resource';
export * from './policies';
export type * from '../imports';
