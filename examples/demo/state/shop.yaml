apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    team: checkout
  annotations:
    openshift.io/sa.scc.uid-range: 1000650000/10000
    openshift.io/sa.scc.mcs: s0:c26,c5
