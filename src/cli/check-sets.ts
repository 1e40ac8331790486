/** Divides the input of `umbrella check` as its owner means it: what each Kustomize root builds is applied by itself. */
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { append } from '../checks/lib/fields';
import { unreadableInput } from '../checks/rules/unreadable-input';
import type { Subject } from '../core/check';
import type { Finding } from '../core/finding';
import { buildKustomization, KustomizeError } from '../readers/kustomize';
import { readManifests } from '../readers/manifests';
import { compileForShortRun } from './bundle';
import { CheckFiles } from './check-input';
import type { Io } from './io';
import { type KustomizeInputs, kustomizeInputs } from './kustomize-inputs';

/** Objects that are applied together. */
export interface ObjectSet {
  /** The Kustomize folder that they come from. Absent for the files that no Kustomization takes in. */
  readonly root?: string;
  /** Whether these are the root's files as written, without what Kustomize would do to them. */
  readonly unbuilt?: boolean;
  readonly objects: readonly Subject[];
}

/** Everything below one Kustomization. */
interface Contents {
  readonly files: Set<string>;
  readonly folders: Set<string>;
  readonly fragments: string[];
  /** Whether a build would give the objects of the files as they are. */
  plain: boolean;
}

/** With fewer, the checks end before V8 compiles them. */
const MANY_OBJECTS = 1000;

/** Failures that a flag of the owner's own build would mend. */
const NEEDS_FLAG = /is not in or below|--enable-helm|plugins? (are )?disabled|--enable-alpha-plugins|--enable-exec/;

function contentsOf(folder: string, inputs: KustomizeInputs, into?: Contents): Contents {
  const contents = into ?? { files: new Set<string>(), folders: new Set<string>(), fragments: [], plain: true };
  contents.folders.add(folder);
  contents.fragments.push(...inputs.fragments);
  contents.plain &&= inputs.plain;
  for (const path of inputs.resources) {
    const below = contents.folders.has(path) ? undefined : kustomizeInputs(path);
    if (below) contentsOf(path, below, contents);
    else if (existsSync(path) && statSync(path).isFile() && !contents.files.has(path)) contents.files.add(path);
    // Kustomize says what is wrong with anything else.
    else contents.plain = false;
  }
  return contents;
}

/** Gives each built object the place of the one that it was built from, whose name may have gained a prefix or suffix. */
function located(built: readonly Subject[], sources: readonly Subject[], file: string): Subject[] {
  const [byKind, byName] = [new Map<string, Subject[]>(), new Map<string, Subject[]>()];
  for (const source of sources) {
    const { kind, metadata } = source.manifest;
    append(byKind, kind, source);
    append(byName, `${kind} ${metadata.name}`, source);
  }
  return built.map(({ manifest }) => {
    const { name, namespace } = manifest.metadata;
    const candidates =
      byName.get(`${manifest.kind} ${name}`) ??
      (byKind.get(manifest.kind) ?? [])
        .filter((source) => name.includes(source.manifest.metadata.name))
        .sort((a, b) => b.manifest.metadata.name.length - a.manifest.metadata.name.length);
    const source = candidates.find((each) => each.manifest.metadata.namespace === namespace) ?? candidates[0];
    return source ? { ...source, manifest } : { manifest, location: { file } };
  });
}

/** What `umbrella check` reads. */
export interface CheckSets {
  readonly sets: readonly ObjectSet[];
  /** What could not be read or built. */
  readonly findings: readonly Finding[];
  readonly files: CheckFiles;
}

/** Reads files and folders, and builds each Kustomization in them that no other takes in. */
export async function readSets(paths: readonly string[], io: Io): Promise<CheckSets> {
  const files = await new CheckFiles(io).read(paths);
  if (files.objects.length > MANY_OBJECTS) compileForShortRun();
  const found = [...files.kustomizations].map(([folder, inputs]) => ({
    folder,
    inputs,
    contents: contentsOf(folder, inputs),
  }));
  const foldersBelow = new Map(found.map(({ folder, contents }) => [folder, contents.folders]));
  const takenIn = new Set<string>();
  for (const [folder, below] of foldersBelow) {
    // Where two take each other in, both are roots, and Kustomize reports the circle.
    for (const each of below) if (!foldersBelow.get(each)?.has(folder)) takenIn.add(each);
  }
  const roots = found.filter(({ folder }) => !takenIn.has(folder));
  const failures: Finding[] = [];
  const taken = new Set<Subject>();

  const sets = roots.map(({ folder, inputs, contents }): ObjectSet => {
    const [root, file] = [files.nameOf(folder), files.nameOf(inputs.file)];
    const sources = [...contents.files].flatMap((path) => files.objectsIn(path));
    for (const source of sources) taken.add(source);
    if (contents.plain || inputs.component) return { root, objects: sources, unbuilt: inputs.component };
    try {
      const built = readManifests(buildKustomization(folder, io.env), file, { onOther: () => undefined });
      return { root, objects: located(built, sources, file) };
    } catch (error) {
      if (!(error instanceof KustomizeError)) throw error;
      const broken = error.reason === 'failed' && !NEEDS_FLAG.test(error.message);
      const [cause] = error.findings as [Finding];
      failures.push({
        ...cause,
        check: unreadableInput.id,
        severity: broken ? 'error' : 'warning',
        location: { file },
        message: `${cause.message}. Its files were checked as they are written, and its patches were not`,
      });
      return { root, objects: sources, unbuilt: true };
    }
  });

  // An overlay may name as a patch a file that was read before the overlay was.
  const fragments = new Set(found.flatMap(({ contents }) => contents.fragments));
  const resources = new Set(found.flatMap(({ contents }) => [...contents.files]));
  const isFragment = ({ location: { file = '' } }: Subject | Finding): boolean =>
    fragments.size > 0 && fragments.has(resolve(io.cwd, file)) && !resources.has(resolve(io.cwd, file));
  const loose = files.objects.filter((object) => !taken.has(object) && !isFragment(object));
  return {
    sets: loose.length > 0 || sets.length === 0 ? [...sets, { objects: loose }] : sets,
    findings: [...files.findings.filter((finding) => !isFragment(finding)), ...failures],
    files,
  };
}
