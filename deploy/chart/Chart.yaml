apiVersion: v2
name: sluice
description: A Kubernetes admission gateway for Rancher's, OpenShift's and your own rules
type: application
version: 0.1.0
appVersion: 0.1.0
# The webhooks' match conditions need it.
kubeVersion: ">=1.28.0-0"
