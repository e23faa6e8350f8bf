version: 1
plugins:
  - name: security.openshift.io/SecurityContextConstraint
  - name: team-label
    module: team-label.mjs
