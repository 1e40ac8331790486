import { posix } from 'node:path';
import { UmbrellaError } from '../../core/finding';
import { displayName, groupOf } from '../../core/manifest';
import type { Reviewer } from '../output/folder';
import { scanObjects } from '../output/scan';

/** How a tool that prunes divides the output among Kustomizations or Applications. */
export interface PruningTool {
  readonly tool: string;
  /** The annotation that stops it from pruning an object, as a user would write it. */
  readonly marker: string;
  /** Finds that annotation in an object's metadata. */
  readonly isMarked: RegExp;
  /** When a file's folder is applied, as a text that sorts. It is undefined where there are no objects of the Plan. */
  readonly applyOrderOf: (file: string) => string | undefined;
  /** The cluster's folder, which `folder` is below. */
  readonly clusterOf: (folder: string) => string;
}

const MAX_LISTED = 10;

/** Each object's metadata, by identity. */
function objectsIn(text: string | undefined): Map<string, string> {
  return new Map(
    scanObjects(text).map(({ identity, metadata }) => [
      `${groupOf(identity.apiVersion)}\n${displayName(identity)}`,
      metadata,
    ]),
  );
}

/**
 * Refuses to move an object to a folder that is not applied before the one that it leaves. The old owner would prune
 * it before the new one had taken it over, and a namespace or a claim would come back empty.
 */
export function guardHandovers({ tool, marker, isMarked, applyOrderOf, clusterOf }: PruningTool): Reviewer {
  return (name) => {
    const [left, arrived] = [new Map<string, string>(), new Map<string, string>()];
    return {
      see({ path, before, after }) {
        const folder = posix.dirname(path);
        if (applyOrderOf(path) === undefined) return;
        const [old, now, cluster] = [objectsIn(before), objectsIn(after), clusterOf(folder)];
        for (const [id, metadata] of old) {
          if (!now.has(id) && !isMarked.test(metadata)) left.set(`${cluster}\n${id}`, path);
        }
        for (const id of now.keys()) if (!old.has(id)) arrived.set(`${cluster}\n${id}`, folder);
      },

      conclude(files) {
        const orders = new Map<string, string>();
        for (const path of files) {
          const order = applyOrderOf(path);
          if (order !== undefined) orders.set(posix.dirname(path), order);
        }
        const moves = [...left].flatMap(([id, path]) => {
          const [from, to] = [posix.dirname(path), arrived.get(id)];
          // An owner whose folder is gone prunes nothing.
          if (to === undefined || to === from || !orders.has(from) || orders.get(to)! < orders.get(from)!) return [];
          return `  ${id.split('\n').at(-1)}: from ${posix.join(name, path)} to ${posix.join(name, to)}/`;
        });
        if (moves.length === 0) return;
        const rest = moves.splice(MAX_LISTED).length;
        const lines = [
          `${name}: ${tool} would delete these objects before it creates them again in their new place:`,
          ...moves,
          ...(rest > 0 ? [`  and ${rest} more`] : []),
          `  Leave them in place and annotate them "${marker}". Once ${tool} has applied that, move them.`,
          '  If they were never applied, or may be deleted, remove the files that they move from and run this again.',
        ];
        throw new UmbrellaError(lines.join('\n'), 1);
      },
    };
  };
}
