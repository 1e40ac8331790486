# Passthrough, so that guests outside the cluster see the key broker's own certificate.
apiVersion: route.openshift.io/v1
kind: Route
metadata: { name: kbs, namespace: coco }
spec:
  subdomain: kbs
  to: { kind: Service, name: kbs-service }
  port: { targetPort: kbs-port }
  tls: { termination: passthrough }
