version: 1
config: ../sluice.yaml
state: ../state
cases:
  - name: a pod gets the team of its namespace
    manifest: pod.yaml
    expect:
      allowed: true
      object:
        metadata:
          labels: { team: checkout }

  - name: an image from elsewhere is refused
    manifest:
      apiVersion: v1
      kind: Pod
      metadata: { name: web, namespace: shop }
      spec:
        containers:
          - { name: web, image: nginx:1.29 }
    expect:
      allowed: false
      plugin: vap/registry
      message: nginx:1.29 is not from registry.example.com
