import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { UmbrellaError } from '../../core/finding';
import { Cluster } from '../client/cluster';
import { LEASE, type Live, numberAt, ref, textAt } from '../objects';
import type { Session } from '../session';
import { refused } from '../client/transport';

/** The Lease that a run holds while it writes. One serves the cluster, since stacks can share CRDs and namespaces. */
export const LOCK_NAME = 'umbrella-lock';
const DURATION = 20_000;
export const RENEW_EVERY = 4000;
/** A holder stops writing well before another may take over, so that a write under way lands first. */
const TRUSTED_FOR = 12_000;

/** A Lease with one holder at a time: the lock of a run, or the leadership among controllers. */
export class Lock {
  private readonly holder: string;
  private readonly collection: string;
  private renewedAt = 0;
  private renewal?: Promise<void>;

  constructor(
    private readonly session: Pick<Session, 'cluster' | 'stateNamespace'>,
    private readonly name = LOCK_NAME,
    host = hostname(),
  ) {
    this.holder = `${host} (process ${process.pid}, ${randomBytes(3).toString('hex')})`;
    this.collection = `/apis/${LEASE.apiVersion}/namespaces/${encodeURIComponent(session.stateNamespace)}/leases`;
  }

  /** Resolves to whether another run held it meanwhile. */
  async acquire({ progress, timeout }: Session): Promise<boolean> {
    const deadline = Date.now() + timeout;
    for (let waited = false; ; waited = true) {
      const holder = await this.tryToAcquire();
      if (holder === undefined) return waited;
      if (Date.now() > deadline) {
        throw new UmbrellaError(`Another run holds the lock: ${holder}.\n  Run this again when it has ended.`, 1);
      }
      progress.waiting(`Waiting for another run to end: ${holder}`);
      await sleep(500);
    }
  }

  /** Resolves to who else holds it, or to undefined once it is ours. */
  async tryToAcquire(): Promise<string | undefined> {
    for (;;) {
      const lease = await this.read();
      const holder = textAt(lease, 'spec', 'holderIdentity');
      // Both times are the API server's, so no two machines' clocks have to agree.
      const age = this.session.cluster.transport.now() - Date.parse(textAt(lease, 'spec', 'renewTime') ?? '');
      const held =
        holder && holder !== this.holder && age < 1000 * (numberAt(lease, 'spec', 'leaseDurationSeconds') ?? 0);
      if (held) return holder;
      if (await this.write(lease)) return undefined;
      // A 404 from a load balancer may have been remembered as a cluster that has no Leases.
      if (!lease) this.session.cluster.rediscover();
    }
  }

  /** For how many more milliseconds the holder may write without a renewal. */
  timeLeft(): number {
    return this.renewedAt + TRUSTED_FOR - Date.now();
  }

  /** Throws when the lock is no longer ours. */
  async assertHeld(): Promise<void> {
    while (this.timeLeft() < 0) await this.renew();
  }

  renew(): Promise<void> {
    const attempt = async () => {
      for (;;) {
        const lease = await this.read();
        if (textAt(lease, 'spec', 'holderIdentity') !== this.holder) {
          this.renewedAt = 0;
          throw new UmbrellaError(
            'This run stalled, and lost its lock to another.\n  Run it again when that has ended.',
            1,
          );
        }
        if (await this.write(lease)) return;
      }
    };
    return (this.renewal ??= attempt().finally(() => (this.renewal = undefined)));
  }

  async release(): Promise<void> {
    await this.renewal?.catch(() => undefined);
    // A run that was told to stop can no longer use its own client.
    const lease = await this.read(new Cluster(this.session.cluster.transport));
    if (!lease || textAt(lease, 'spec', 'holderIdentity') !== this.holder) return;
    await this.session.cluster.transport.request({
      method: 'DELETE',
      path: `${this.collection}/${this.name}`,
      body: { preconditions: { resourceVersion: lease.metadata.resourceVersion } },
      action: 'release the lock',
    });
  }

  private read(cluster = this.session.cluster): Promise<Live | undefined> {
    return cluster.get(ref(LEASE, this.name, this.session.stateNamespace));
  }

  /** False when another wrote first. */
  private async write(current: Live | undefined): Promise<boolean> {
    const { transport } = this.session.cluster;
    const started = Date.now();
    const renewTime = new Date(transport.now()).toISOString().replace('Z', '000Z');
    const body = {
      ...LEASE,
      metadata: { name: this.name, resourceVersion: current?.metadata.resourceVersion },
      spec: { holderIdentity: this.holder, leaseDurationSeconds: DURATION / 1000, renewTime },
    };
    try {
      const path = current ? `${this.collection}/${this.name}` : this.collection;
      await transport.request({ method: current ? 'PUT' : 'POST', path, body, action: 'take the lock' });
    } catch (error) {
      if (refused(error, 409)) return false;
      throw error;
    }
    this.renewedAt = started;
    return true;
  }
}

/** Runs `work` while no other run writes to the cluster. The lock of a killed run lapses after 20 seconds. */
export async function withLock<T>(session: Session, work: (waited: boolean) => Promise<T>): Promise<T> {
  const lock = new Lock(session);
  const waited = await lock.acquire(session);
  // A renewal that fails here fails again, and is reported, before the next write.
  const timer = setInterval(() => void lock.renew().catch(() => undefined), RENEW_EVERY);
  session.cluster.beforeWrite = () => lock.assertHeld();
  try {
    return await work(waited);
  } finally {
    clearInterval(timer);
    session.cluster.beforeWrite = undefined;
    // A lock that cannot be released lapses, and must not hide the run's own outcome.
    await lock.release().catch(() => undefined);
  }
}
