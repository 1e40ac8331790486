/** What a Limitador instance is in either mode. */
import type { DisruptionBudgetOptions, LimitadorOptions } from '../../../imports/options';
import { Phase } from '../../core/phase';
import type { Part } from '../../tree/definition';
import type { Labels } from '../../values/labels';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { type Context, imageOf, resourceNamespaceOf, tagOf } from '../base/context';
import { checkImage, pinned } from '../base/images';
import { monitorPart } from '../base/monitor';
import { networkPolicy } from '../base/network';
import { Objects } from '../base/objects';
import { checkPorts } from '../base/server';
import { type Budget, budgetOf } from '../base/workload';
import { releasedImage } from '../release/images';
import { TAGS } from './versions';

type Storage = NonNullable<LimitadorOptions['storage']>;

/** An instance's options, with the defaults that both modes share. */
export interface Instance {
  readonly name: string;
  /** The name of its Deployment, Service and claim. */
  readonly workload: string;
  readonly objects: Objects;
  readonly image: v.Val<string>;
  /** The image if the user chose one, in either spelling. */
  readonly givenImage: v.Opt<string>;
  /** The labels that the operator selects its pods by. */
  readonly selector: Labels;
  readonly ports: Readonly<Record<'http' | 'grpc', v.Val<number>>>;
  readonly storage: v.Opt<Storage>;
  readonly redis: v.Val<boolean>;
  readonly redisSecret: v.Opt<string>;
  readonly disk: v.Val<boolean>;
  /** Whether `highAvailability` can give it a second pod. */
  readonly spread: v.Val<boolean>;
  readonly resources: v.Opt<object>;
  readonly limits: v.Val<object[]>;
}

function refuseBoth(options: Settings<unknown>, ours: string, a: unknown, theirs: string, b: unknown): void {
  const message = `means the same as ${ours}, which is set too`;
  options.refuse(v.and(v.isSet(a), v.isSet(b)), theirs, message, 'Keep one of the two.');
}

/** @param versioned whether its objects carry the version, which on the resource would mislead */
export function instanceOf({ options, stack }: Context<LimitadorOptions>, name: string, versioned: boolean): Instance {
  const tag = tagOf(stack, TAGS, 'limitador');
  const identity = { name: 'limitador', instance: name, component: 'limitador', partOf: 'kuadrant' };
  const listener = options.section('listener');
  const ports = {
    http: v.orElse(listener.section('http').value('port'), 8080),
    grpc: v.orElse(listener.section('grpc').value('port'), 8081),
  };
  checkPorts(options, { 'listener.http.port': ports.http, 'listener.grpc.port': ports.grpc });

  const storage = options.value('storage');
  const shared = v.orElse(v.get(storage, 'redis'), v.get(storage, 'redis-cached'));
  const redis = v.isSet(shared);
  const redisSecret = v.unlessEmpty(v.get(v.get(shared, 'configSecretRef'), 'name'));
  options.refuse(
    v.gt(v.count(storage), 1),
    'storage',
    'names several storages, and Limitador would use only one of them',
    'Keep one of redis, redis-cached and disk.',
  );
  options.refuse(
    v.and(redis, v.not(v.isSet(redisSecret))),
    'storage',
    'Redis needs configSecretRef.name',
    'Name a Secret whose URL key holds the address of Redis.',
  );
  const storageClass = v.get(v.get(v.get(storage, 'disk'), 'persistentVolumeClaim'), 'storageClassName');
  options.warn(
    v.matches(storageClass, '[^a-z0-9.-]'),
    'storage.disk.persistentVolumeClaim.storageClassName',
    'cannot be the name of a StorageClass, so the API server will refuse the claim',
    'Use only lower-case letters, digits, dashes and dots.',
  );

  const resources = v.unlessEmpty(options.value('resources'));
  refuseBoth(options, 'resources', resources, 'resourceRequirements', options.value('resourceRequirements'));
  // As an image, since the operator would take the deprecated field's tag from upstream's registry.
  const oldTag = options.value('version');
  const givenImage = v.orElse(
    pinned(stack, options.value('image')),
    v.when(v.isSet(oldTag), imageOf(stack, 'limitador', oldTag)),
  );
  const usual = releasedImage(stack, 'limitador') ?? imageOf(stack, 'limitador', tag);
  const image = v.orElse(givenImage, usual);
  checkImage(stack, options, 'image', image, usual);
  return {
    name,
    workload: `limitador-${name}`,
    objects: new Objects(
      { ...identity, version: versioned ? tag : undefined },
      resourceNamespaceOf(stack),
      options,
      stack,
    ),
    image: v.named('limitador.image', image),
    givenImage,
    selector: { app: 'limitador', 'limitador-resource': name },
    ports,
    storage,
    redis,
    redisSecret,
    disk: v.isSet(v.get(storage, 'disk')),
    spread: v.and(stack.value('highAvailability'), redis),
    resources: v.orElse(resources, options.value('resourceRequirements')),
    limits: v.each(options.value('limits'), (limit) => v.merge({ conditions: [], variables: [] }, limit)),
  };
}

/** Checks the storage against the most pods that may run. */
export function checkScale(
  { options, stack }: Context<LimitadorOptions>,
  instance: Instance,
  most: v.Val<number>,
): void {
  const { disk, redis } = instance;
  const several = v.gt(most, 1);
  const useRedis =
    'Run one replica with no autoscaling, or use storage.redis or storage.redis-cached as the only storage.';
  options.refuse(v.and(several, disk), 'replicas', 'disk storage can be opened by only one pod', useRedis);
  options.warn(
    v.and(several, v.not(disk), v.not(redis)),
    'replicas',
    'with memory storage each pod counts alone, so every limit is multiplied by the number of pods',
    useRedis,
  );
  options.warn(
    v.and(stack.value('highAvailability'), v.not(redis), v.not(v.isSet(options.value('replicas')))),
    'storage',
    'highAvailability leaves Limitador at one pod, since its counters are not shared',
    'Use storage.redis or storage.redis-cached, or set replicas: 1 to accept that.',
  );
}

export function budgetFor({ options, stack }: Context<LimitadorOptions>, replicas: v.Val<number>): Budget {
  const [ours, theirs] = [v.unlessEmpty(options.value('podDisruptionBudget')), v.unlessEmpty(options.value('pdb'))];
  refuseBoth(options, 'podDisruptionBudget', ours, 'pdb', theirs);
  const key = !v.isDeferred(theirs) && theirs !== undefined ? 'pdb' : 'podDisruptionBudget';
  return budgetOf(options, stack, replicas, v.orElse(ours, theirs) as v.Opt<DisruptionBudgetOptions>, key);
}

/**
 * The HTTP port serves metrics, and also an API that changes counters with no authentication.
 * @param watched whether the controller asks that port about the limits file.
 */
export function policyPart(
  { stack }: Context<LimitadorOptions>,
  { objects, workload, ports }: Instance,
  pods?: Labels,
  watched = false,
): Part {
  const flows = {
    gateways: [ports.grpc],
    monitoring: [ports.http],
    limitadorHttp: [ports.http],
    ...(watched && { controller: [ports.http] }),
  };
  return networkPolicy('network-policy', objects, stack, workload, flows, pods);
}

/** @param selector the Service's labels, where the operator makes that */
export function serverMonitor(
  { options, stack }: Context<LimitadorOptions>,
  { objects, name, workload }: Instance,
  selector?: Labels,
): Part {
  return monitorPart('monitor', objects, options, stack, {
    name: workload,
    phase: Phase.WORKLOADS,
    selector,
    endpoints: [{ port: 'http' }],
    knownToKuadrant: name === 'limitador',
  });
}
