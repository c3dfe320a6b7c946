apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
  labels: {placement: auto}
spec:
  project: default
  source: {repoURL: "https://git.example.com/apps.git", path: shop}
  destination: {name: unplaced, namespace: shop}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: search
  namespace: argocd
  labels: {placement: auto}
spec:
  project: default
  source: {repoURL: "https://git.example.com/apps.git", path: search}
  destination: {name: unplaced, namespace: search}
---
# Placed in the EU.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: accounts
  namespace: argocd
  labels: {placement: auto, data: personal}
spec:
  project: default
  source: {repoURL: "https://git.example.com/apps.git", path: accounts}
  destination: {name: unplaced, namespace: accounts}
---
# Left alone: it does not hold the placeholder.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: monitoring
  namespace: argocd
  labels: {placement: auto}
spec:
  project: default
  source: {repoURL: "https://git.example.com/apps.git", path: monitoring}
  destination: {name: in-cluster, namespace: monitoring}
---
# Refused: nothing says where this server is.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: payroll
  namespace: argocd
  labels: {data: personal}
spec:
  project: default
  source: {repoURL: "https://git.example.com/apps.git", path: payroll}
  destination: {server: "https://us-1.example.com", namespace: payroll}
