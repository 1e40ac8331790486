/** On a Service: the Secret into which OpenShift's service-ca writes a certificate for it. */
export const SERVING_CERT_ANNOTATION = 'service.beta.openshift.io/serving-cert-secret-name';
