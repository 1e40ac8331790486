import type { Construct } from 'constructs';
import type { AuthConfigSpec } from '../../imports';
import { TypedResource, type TypedResourceProps } from './typed-resource';

/** Props of `AuthConfig`. */
export type AuthConfigProps = TypedResourceProps<AuthConfigSpec>;

/** How a standalone Authorino protects some hosts. Under Kuadrant, use `AuthPolicy`. */
export class AuthConfig extends TypedResource<'AuthConfig'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: 'authorino.kuadrant.io/v1beta3', kind: 'AuthConfig' } as const;

  constructor(scope: Construct, id: string, props: AuthConfigProps) {
    super(scope, id, props, { ...AuthConfig.GVK });
  }
}
