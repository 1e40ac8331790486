import type { BuiltInCheck } from '../built-in-check';
import { authNotHandedOn } from './auth-not-handed-on';
import { authWithoutPolicy } from './auth-without-policy';
import { authorinoScopeOverlap } from './authorino-scope-overlap';
import { bypassedPolicy } from './bypassed-policy';
import { crdNotKept } from './crd-not-kept';
import { crdTooBig } from './crd-too-big';
import { duplicateObject } from './duplicate-object';
import { floatingImageTag } from './floating-image-tag';
import { gatewayApiField } from './gateway-api-field';
import { invalidExemption } from './invalid-exemption';
import { invalidExpression } from './invalid-expression';
import { invalidMetadata } from './invalid-metadata';
import { invalidSelector } from './invalid-selector';
import { invalidStack } from './invalid-stack';
import { misplacedIssuer } from './misplaced-issuer';
import { missingGateway } from './missing-gateway';
import { missingListener } from './missing-listener';
import { missingPort } from './missing-port';
import { missingRole } from './missing-role';
import { missingService } from './missing-service';
import { missingServiceAccount } from './missing-service-account';
import { missingTarget } from './missing-target';
import { missingWasmPullSecret } from './missing-wasm-pull-secret';
import { olmDependency } from './olm-dependency';
import { omittableValue } from './omittable-value';
import { openRoute } from './open-route';
import { operatorOwnedField } from './operator-owned-field';
import { podSecurity } from './pod-security';
import { policiesShareTarget } from './policies-share-target';
import { policyWithoutEffect } from './policy-without-effect';
import { removedApi } from './removed-api';
import { resourceBeforeCrd } from './resource-before-crd';
import { resourceBeforeNamespace } from './resource-before-namespace';
import { ruleNotEvaluated } from './rule-not-evaluated';
import { schemaViolation } from './schema-violation';
import { secretInWrongNamespace } from './secret-in-wrong-namespace';
import { secretMadeLater } from './secret-made-later';
import { selectorMatchesNone } from './selector-matches-none';
import { selectorOverlap } from './selector-overlap';
import { skippedGateway } from './skipped-gateway';
import { unattachedRoute } from './unattached-route';
import { unknownApi } from './unknown-api';
import { unknownAuthName } from './unknown-auth-name';
import { unknownKind } from './unknown-kind';
import { unquotableCounter } from './unquotable-counter';
import { unreadableInput } from './unreadable-input';
import { unusableExpression } from './unusable-expression';
import { unusableRate } from './unusable-rate';
import { unwatchedApiKey } from './unwatched-api-key';

/** The built-in checks, under their headings on the reference page. */
export const TOPICS: Readonly<Record<string, readonly BuiltInCheck[]>> = {
  Schema: [
    unreadableInput,
    schemaViolation,
    invalidMetadata,
    removedApi,
    unknownApi,
    ruleNotEvaluated,
    unknownKind,
    gatewayApiField,
    invalidStack,
  ],
  Selectors: [invalidSelector, selectorOverlap, selectorMatchesNone, authorinoScopeOverlap],
  'Order and retention': [
    duplicateObject,
    resourceBeforeCrd,
    resourceBeforeNamespace,
    secretMadeLater,
    crdNotKept,
    crdTooBig,
  ],
  References: [
    missingTarget,
    missingListener,
    missingGateway,
    missingService,
    missingPort,
    missingServiceAccount,
    missingRole,
    secretInWrongNamespace,
    missingWasmPullSecret,
    skippedGateway,
    unwatchedApiKey,
    misplacedIssuer,
    operatorOwnedField,
  ],
  'What policies mean': [
    invalidExpression,
    unusableExpression,
    unknownAuthName,
    unquotableCounter,
    unusableRate,
    omittableValue,
    authWithoutPolicy,
    authNotHandedOn,
  ],
  'The effective policy': [unattachedRoute, policyWithoutEffect, policiesShareTarget, bypassedPolicy, openRoute],
  Packaging: [floatingImageTag, podSecurity, olmDependency],
  Exemptions: [invalidExemption(() => BUILT_IN_CHECKS.map(({ id }) => id))],
};

export const BUILT_IN_CHECKS: readonly BuiltInCheck[] = Object.values(TOPICS).flat();
