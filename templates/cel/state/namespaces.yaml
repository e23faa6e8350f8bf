# With no cluster, the objects in this folder are the cluster.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: { team: checkout }
