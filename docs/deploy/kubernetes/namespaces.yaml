apiVersion: v1
kind: Namespace
metadata:
  name: pilotfish
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# The sandbox needs pods without seccomp and AppArmor, which only this level admits.
# The servers' secrets stay out of this namespace.
apiVersion: v1
kind: Namespace
metadata:
  name: pilotfish-runners
  labels:
    pod-security.kubernetes.io/enforce: privileged
