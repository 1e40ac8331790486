import * as v from '../../values';
import type { Tenant } from './tenant';

const HEAD = 'package policy\n\nimport rego.v1\n\n';

/** A poor appraisal still gets a token, so this is the only thing that refuses it. */
const AFFIRMED_ONLY = `${HEAD}default allow := false

allow if {
  data.plugin == "resource"
  input.submods.cpu0
  every appraisal in input.submods {
    appraisal["ear.status"] == "affirming"
  }
}
`;

const ANY_TOKEN = `${HEAD}default allow := false

allow if data.plugin == "resource"
`;

/** In AR4SI, each of these numbers affirms its claim. */
const ANY_EVIDENCE = `${HEAD}trust_claims := {"executables": 3, "hardware": 2, "configuration": 2}

extensions := []
`;

/** Trustee's built-in policy affirms every Secure Execution guest that verifies, whatever image it runs. */
const KNOWN_SE_GUESTS = `${HEAD}default executables := 33

default hardware := 97

executables := 3 if input.se.tag in query_reference_value("se_tag")

hardware := 2 if {
  input.se.image_phkh in query_reference_value("se_image_phkh")
  input.se.attestation_phkh in query_reference_value("se_attestation_phkh")
}

trust_claims := {"executables": executables, "hardware": hardware}

extensions := []
`;

/** Intel signs every customer's tokens with the same keys, so only the policy ids tie a token to this tenant. */
const matchedOnly = (ids: v.Opt<readonly string[]>): v.Val<string> => v.text`${HEAD}default allow := false

required := ${v.json(ids)}

matched := {entry.id | some entry in input.policy_ids_matched}

allow if {
  data.plugin == "resource"
  count(required) > 0
  every id in required {
    id in matched
  }
}
`;

/** Unset when the policy is in the user's ConfigMap. */
export function resourceRego({ options, resourcePolicy, trustAuthority }: Tenant): v.Opt<string> {
  const ids = options.section('intelTrustAuthority').value('policyIds');
  const restricted = v.isNever(trustAuthority)
    ? AFFIRMED_ONLY
    : v.when(trustAuthority, matchedOnly(ids), AFFIRMED_ONLY);
  const ours = v.when(resourcePolicy.permissive, ANY_TOKEN, restricted);
  return v.when(v.eq(resourcePolicy.type, 'Custom'), resourcePolicy.rego, ours);
}

/** Also unset where Trustee's built-in policies serve, which ask for matching reference values. */
export function attestationRego({ attestationPolicy, secureExecution }: Tenant): v.Opt<string> {
  const ours = v.when(attestationPolicy.permissive, ANY_EVIDENCE, v.when(secureExecution, KNOWN_SE_GUESTS));
  return v.when(v.eq(attestationPolicy.type, 'Custom'), attestationPolicy.rego, ours);
}
