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
  /** An APIProduct that is made elsewhere. */
  static fromName(name: string, options?: ReferenceOptions): Reference<'APIProduct'> {
    return madeElsewhere(GROUP, 'APIProduct', name, options);
  }

  constructor(scope: Construct, id: string, props: ApiProductProps) {
    super(scope, id, props, { apiVersion: API_VERSION, kind: 'APIProduct', targets: ['HTTPRoute'], wholeTarget: true });
  }
}

/** Props of `ApiKey`. */
export type ApiKeyProps = TypedResourceProps<APIKeySpec>;

/** A consumer's key for an API product, which works once it is approved. */
export class ApiKey extends TypedResource<'APIKey'> {
  /** An APIKey that is made elsewhere. */
  static fromName(name: string, options?: ReferenceOptions): Reference<'APIKey'> {
    return madeElsewhere(GROUP, 'APIKey', name, options);
  }

  constructor(scope: Construct, id: string, props: ApiKeyProps) {
    super(scope, id, props, { apiVersion: API_VERSION, kind: 'APIKey', reaches: ['apiProductRef'] });
  }
}

/** Props of `ApiKeyRequest`. */
export type ApiKeyRequestProps = TypedResourceProps<APIKeyRequestSpec>;

/** An API key as the product's owner sees it. The portal usually makes these. */
export class ApiKeyRequest extends TypedResource<'APIKeyRequest'> {
  /** An APIKeyRequest that is made elsewhere. */
  static fromName(name: string, options?: ReferenceOptions): Reference<'APIKeyRequest'> {
    return madeElsewhere(GROUP, 'APIKeyRequest', name, options);
  }

  constructor(scope: Construct, id: string, props: ApiKeyRequestProps) {
    super(scope, id, props, { apiVersion: API_VERSION, kind: 'APIKeyRequest' });
  }
}

/** Props of `ApiKeyApproval`. */
export type ApiKeyApprovalProps = TypedResourceProps<APIKeyApprovalSpec>;

/** An owner's answer to a request for a key. */
export class ApiKeyApproval extends TypedResource<'APIKeyApproval'> {
  constructor(scope: Construct, id: string, props: ApiKeyApprovalProps) {
    super(scope, id, props, { apiVersion: API_VERSION, kind: 'APIKeyApproval' });
  }
}
