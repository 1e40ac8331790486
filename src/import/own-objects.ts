/** Which of the objects that were read belong in the stack as the user's own, and in what form. */
import { controllerOf } from '../checks/lib/partial';
import { type Live, label } from '../cluster/objects';
import { INSTALLER_MARK, ownerOf } from '../cluster/ownership/owners';
import { asDeclared } from '../components/base/files';
import { fieldName } from '../core/finding';
import { displayName, isRecord, type Manifest, type StringMap } from '../core/manifest';
import { serialize } from '../serializer';
import { HEADINGS, isStored, type Note } from './input';
import { holdsSecret } from './secrets';

/** How GitOps tools and this package know the objects that they have applied. A copy would claim it for them. */
const TRACKING =
  /^(argocd\.argoproj\.io\/(tracking-id|instance)|(kustomize|helm)\.toolkit\.fluxcd\.io\/(name|namespace)|cdk8s-umbrella\/(digest|inventory|release))$/;
export const MANAGED_BY = 'app.kubernetes.io/managed-by';

/** An object as a person would write it: without its status, and what the server and installers have put on it. */
export function declared(found: Manifest): Manifest {
  const { status: _status, ...manifest } = asDeclared(found);
  const stored = isStored(found);
  const own = (map: StringMap = {}): StringMap | undefined => {
    const entries = Object.entries(map).filter(([key, value]) => {
      if (key.endsWith('/last-applied-configuration')) return false;
      return !stored || !(INSTALLER_MARK.test(key) || TRACKING.test(key) || (key === MANAGED_BY && value === 'Helm'));
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
  const { name, namespace, labels, annotations, ...more } = manifest.metadata;
  const { apiVersion, kind, metadata: _metadata, ...body } = manifest;
  const metadata = {
    name,
    namespace: namespace || undefined,
    labels: own(labels),
    annotations: own(annotations),
    ...(!stored && (serialize(more) as object)),
  };
  return JSON.parse(JSON.stringify({ apiVersion, kind, metadata, ...body }, (_, value) => value ?? undefined));
}

/** The fields that are set to null. The API server drops most, but in free-form data, such as Helm values, one means something. */
function nullFields(value: unknown, path: readonly (string | number)[]): string[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => nullFields(item, [...path, index]));
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, field]) => {
    if (key === 'metadata') return [];
    return field === null ? fieldName([...path, key]) : nullFields(field, [...path, key]);
  });
}

function droppedNulls(manifest: Manifest): Note[] {
  const fields = nullFields(manifest.spec, ['spec']);
  const text = `${displayName(manifest)} sets ${fields.join(', ')} to null. A stack leaves out what is null, so check that nothing relies on it.`;
  return fields.length > 0 ? [{ heading: HEADINGS.review, text }] : [];
}

/** What made an object, if a person did not. */
function makerOf(manifest: Manifest, generatedLabels: readonly string[]): string | undefined {
  if (!isStored(manifest)) return undefined;
  const [owner] = (manifest as Live).metadata.ownerReferences ?? [];
  if (owner) return `owned by ${owner.kind} ${owner.name}`;
  const key = controllerOf(manifest) ? MANAGED_BY : generatedLabels.find((each) => label(manifest, each) !== undefined);
  return key && `labelled ${key}=${label(manifest, key)}`;
}

function reasonToLeave(manifest: Manifest, generatedLabels: readonly string[]): Note | undefined {
  const name = displayName(manifest);
  const maker = makerOf(manifest, generatedLabels);
  if (maker) return { heading: HEADINGS.generated, text: `${name}, ${maker}` };
  if (holdsSecret(manifest)) return { heading: HEADINGS.secrets, text: name };
  if (!manifest.metadata.deletionTimestamp) return undefined;
  return { heading: HEADINGS.review, text: `${name} is being deleted, so it was left out.` };
}

/** @param generatedLabels the labels on what the operators make with no owner */
export function ownObjects(
  found: readonly Manifest[],
  generatedLabels: readonly string[],
): { objects: Manifest[]; notes: Note[] } {
  const reasons = found.map((manifest) => reasonToLeave(manifest, generatedLabels));
  const kept = found.filter((_, index) => !reasons[index]);
  const installers = new Set(
    kept.filter(isStored).flatMap((manifest) => {
      const owner = ownerOf(manifest as Live, '');
      return owner.type === 'helm' || owner.type === 'reconciler' ? owner.name : [];
    }),
  );
  const shared = [...installers].map((name) => ({
    heading: HEADINGS.review,
    text: `Some of the imported objects are applied by ${name}. Remove them from one of the two, or they will fight.`,
  }));
  return {
    objects: kept.map(declared),
    notes: [...reasons.flatMap((note) => note ?? []), ...shared, ...kept.flatMap(droppedNulls)],
  };
}
