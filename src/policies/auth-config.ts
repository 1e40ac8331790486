import type { Construct } from 'constructs';
import type { AuthConfigSpec } from '../../imports';
import { TypedResource, type TypedResourceProps } from './typed-resource';

/** Props of `AuthConfig`. */
export type AuthConfigProps = TypedResourceProps<AuthConfigSpec>;

/** How a standalone Authorino protects some hosts. Under Kuadrant, use `AuthPolicy`. */
export class AuthConfig extends TypedResource<'AuthConfig'> {
  constructor(scope: Construct, id: string, props: AuthConfigProps) {
    super(scope, id, props, { apiVersion: 'authorino.kuadrant.io/v1beta3', kind: 'AuthConfig' });
  }
}
