import { gzipSync } from 'node:zlib';
import { type Backup, restorable } from '../cluster/migrate/backup';
import { SECRET } from '../cluster/objects';
import type { Session } from '../cluster/session';
import { count } from '../core/count';
import { sha256 } from '../core/sha256';

const BACKUP_LABEL = 'cdk8s-umbrella/backup';
const CONTENT_LABEL = 'cdk8s-umbrella/backup-of';
/** A Secret holds 1 MiB. */
const PART_SIZE = 1_000_000;

/**
 * A takeover's backup in Secrets, since Helm's records are among what it saves. Each of the two files is compressed and
 * cut into parts whose names sort in order. They have no owner, so they outlast the resource and the controller.
 *
 * @param earlier the name of the backup that an interrupted attempt made. Only that one is from before any change.
 * @param record is given the name once all parts are written.
 */
export function backupInCluster(
  { cluster, stateNamespace: namespace }: Pick<Session, 'cluster' | 'stateNamespace'>,
  earlier: string | undefined,
  record: (name: string) => Promise<void>,
): Backup {
  const placeOf = (name: string) => `the Secrets in ${namespace} with the label ${BACKUP_LABEL}=${name}`;
  return {
    place: earlier ? placeOf(earlier) : `Secrets in ${namespace}`,
    async save(resources, install) {
      if (earlier) return `The backup from before the first attempt is in ${placeOf(earlier)}.`;
      const files = { resources: gzipSync(restorable(resources)), install: gzipSync(restorable(install)) };
      const digest = sha256(Buffer.concat([files.resources, files.install]));
      const name = `umbrella-backup-${digest.slice(0, 12)}`;
      for (const [content, bytes] of Object.entries(files)) {
        for (let part = 0; part * PART_SIZE < bytes.length; part++) {
          const labels = { [BACKUP_LABEL]: name, [CONTENT_LABEL]: content };
          const secret = {
            ...SECRET,
            metadata: { name: `${name}-${content}-${String(part).padStart(3, '0')}`, namespace, labels },
            immutable: true,
            data: { part: bytes.subarray(part * PART_SIZE, (part + 1) * PART_SIZE).toString('base64') },
          };
          if (!(await cluster.get(secret))) await cluster.apply(secret);
        }
      }
      await record(name);
      return `Saved ${count(resources.length, 'custom resource')} and the old install's objects to ${placeOf(name)}.`;
    },
  };
}
