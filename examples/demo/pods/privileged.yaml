apiVersion: v1
kind: Pod
metadata:
  name: toolbox
  namespace: shop
spec:
  hostNetwork: true
  containers:
    - name: shell
      image: example.com/shop/toolbox:2
      securityContext:
        privileged: true
