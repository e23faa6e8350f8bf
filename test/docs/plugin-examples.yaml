# Cases for the plugins that docs/plugins.md shows.
version: 1
config:
  version: 1
  plugins:
    - { name: deadline, module: deadline.ts, config: { maxSeconds: 600 } }
    - { name: registries, module: registries.ts }
    - { name: hosts, module: hosts.ts }
    - { name: claims, module: claims.ts }
state:
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: { name: web, namespace: shop }
    spec: &site { rules: [{ host: shop.example.com }] }
cases:
  - name: an image from elsewhere is refused
    manifest:
      { apiVersion: v1, kind: Pod, metadata: { name: web }, spec: { containers: [{ name: app, image: nginx }] } }
    expect: { message: nginx is from another registry }
  - name: a 64-bit integer stays exact
    manifest:
      { apiVersion: batch/v1, kind: Job, metadata: { name: sum }, spec: { activeDeadlineSeconds: 9007199254740993 } }
    expect: { code: 422, message: "spec.activeDeadlineSeconds: 9007199254740993 is over 600" }
  - name: a host stays with its namespace
    manifest: { apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: { name: web, namespace: blog }, spec: *site }
    expect: { message: another namespace uses shop.example.com }
  - name: a domain is claimed
    manifest: { apiVersion: example.com/v1, kind: Domain, metadata: { name: example.org, namespace: shop } }
    expect:
      writes:
        [{ verb: create, resource: configmaps, name: example.org, object: { metadata: { labels: { owner: shop } } } }]
