import type { Construct } from 'constructs';
import type { APIKeyApprovalSpec, APIKeyRequestSpec, APIKeySpec, APIProductSpec } from '../../imports';
import { madeElsewhere, type Reference, type ReferenceOptions } from './reference';
import { TypedResource, type TypedResourceProps } from './typed-resource';

const GROUP = 'devportal.kuadrant.io';
const API_VERSION = `${GROUP}/v1alpha1`;

/** Props of `ApiProduct`. */
export type ApiProductProps = TypedResourceProps<APIProductSpec, 'HTTPRoute'>;

/** Lists a route in the developer portal's catalogue. */
export class ApiProduct extends TypedResource<'APIProduct'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: API_VERSION, kind: 'APIProduct' } as const;

  /** An APIProduct that is made elsewhere. */
  static fromName(name: string, options?: ReferenceOptions): Reference<'APIProduct'> {
    return madeElsewhere(GROUP, 'APIProduct', name, options);
  }

  constructor(scope: Construct, id: string, props: ApiProductProps) {
    super(scope, id, props, { ...ApiProduct.GVK, targets: ['HTTPRoute'], wholeTarget: true });
  }
}

/** Props of `ApiKey`. */
export type ApiKeyProps = TypedResourceProps<APIKeySpec>;

/** A consumer's key for an API product, which works once it is approved. */
export class ApiKey extends TypedResource<'APIKey'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: API_VERSION, kind: 'APIKey' } as const;

  /** An APIKey that is made elsewhere. */
  static fromName(name: string, options?: ReferenceOptions): Reference<'APIKey'> {
    return madeElsewhere(GROUP, 'APIKey', name, options);
  }

  constructor(scope: Construct, id: string, props: ApiKeyProps) {
    super(scope, id, props, { ...ApiKey.GVK, reaches: ['apiProductRef'] });
  }
}

/** Props of `ApiKeyRequest`. */
export type ApiKeyRequestProps = TypedResourceProps<APIKeyRequestSpec>;

/** An API key as the product's owner sees it. The portal usually makes these. */
export class ApiKeyRequest extends TypedResource<'APIKeyRequest'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: API_VERSION, kind: 'APIKeyRequest' } as const;

  /** An APIKeyRequest that is made elsewhere. */
  static fromName(name: string, options?: ReferenceOptions): Reference<'APIKeyRequest'> {
    return madeElsewhere(GROUP, 'APIKeyRequest', name, options);
  }

  constructor(scope: Construct, id: string, props: ApiKeyRequestProps) {
    super(scope, id, props, { ...ApiKeyRequest.GVK });
  }
}

/** Props of `ApiKeyApproval`. */
export type ApiKeyApprovalProps = TypedResourceProps<APIKeyApprovalSpec>;

/** An owner's answer to a request for a key. */
export class ApiKeyApproval extends TypedResource<'APIKeyApproval'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: API_VERSION, kind: 'APIKeyApproval' } as const;

  constructor(scope: Construct, id: string, props: ApiKeyApprovalProps) {
    super(scope, id, props, { ...ApiKeyApproval.GVK });
  }
}
