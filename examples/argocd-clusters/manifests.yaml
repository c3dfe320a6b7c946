apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
spec:
  project: default
  source: {repoURL: "https://git.example.com/apps.git", path: shop}
  destination: {name: in-cluster, namespace: shop}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: search
  namespace: argocd
spec:
  project: default
  source: {repoURL: "https://git.example.com/apps.git", path: search}
  destination: {name: in-cluster, namespace: search}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: wiki
  namespace: argocd
spec:
  project: default
  source: {repoURL: "https://git.example.com/apps.git", path: wiki}
  destination: {name: in-cluster, namespace: wiki}
