apiVersion: landscaper-service.gardener.cloud/v1alpha1
kind: LandscaperDeployment
metadata:
  name: acme
  namespace: tenants
spec:
  tenantId: acme0001
  purpose: acme
  landscaperConfiguration: {deployers: [helm]}
---
apiVersion: landscaper-service.gardener.cloud/v1alpha1
kind: LandscaperDeployment
metadata:
  name: clinic
  namespace: tenants
  labels: {data: personal}
spec:
  tenantId: clinic01
  purpose: clinic
  landscaperConfiguration: {deployers: [helm]}
---
apiVersion: landscaper-service.gardener.cloud/v1alpha1
kind: LandscaperDeployment
metadata:
  name: blog
  namespace: tenants
spec:
  tenantId: blog0001
  purpose: blog
  landscaperConfiguration: {deployers: [helm]}
