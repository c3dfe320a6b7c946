# What each targetsFrom preset reads. A test holds this to what the modules say.
cluster-api: {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster}
cluster-profile: {apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ClusterProfile}
karmada: {apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster}
landscaper: {apiVersion: landscaper-service.gardener.cloud/v1alpha1, kind: ServiceTargetConfig}
ocm: {apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster}
