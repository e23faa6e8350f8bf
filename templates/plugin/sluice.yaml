# yaml-language-server: $schema=node_modules/sluice-gateway/schema/config.schema.json
version: 1
plugins:
  - name: my-policy
    module: plugin.ts
    config:
      registry: registry.example.com
