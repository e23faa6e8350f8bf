# Written by `npm run chart:sync` from src/install/.
sccPlugin: security.openshift.io/SecurityContextConstraint
celPrefixes: [ map, mpol, vap, vpol, gpol, polex ]
rules:
  gateway:
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ mutatingwebhookconfigurations ], verbs: [ create ] }
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ mutatingwebhookconfigurations ], resourceNames: [ sluice ], verbs: [ delete, get, update, watch ] }
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ validatingwebhookconfigurations ], verbs: [ create ] }
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ validatingwebhookconfigurations ], resourceNames: [ sluice ], verbs: [ delete, get, update, watch ] }
  accessReviews:
    - { apiGroups: [ authorization.k8s.io ], resources: [ subjectaccessreviews ], verbs: [ create ] }
  reports:
    - { apiGroups: [ apiextensions.k8s.io ], resources: [ customresourcedefinitions ], resourceNames: [ clusterpolicyreports.wgpolicyk8s.io, policyreports.wgpolicyk8s.io ], verbs: [ create, get, patch ] }
    - { apiGroups: [ wgpolicyk8s.io ], resources: [ clusterpolicyreports ], verbs: [ create, delete, list, update, watch ] }
    - { apiGroups: [ wgpolicyk8s.io ], resources: [ policyreports ], verbs: [ create, delete, list, update, watch ] }
  kubermatic:
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ mutatingwebhookconfigurations ], verbs: [ create ] }
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ mutatingwebhookconfigurations ], resourceNames: [ operating-system-manager.kubermatic.io ], verbs: [ get, update, watch ] }
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ validatingwebhookconfigurations ], verbs: [ create ] }
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ validatingwebhookconfigurations ], resourceNames: [ operating-system-manager.kubermatic.io ], verbs: [ get, update, watch ] }
    - { apiGroups: [ coordination.k8s.io ], resources: [ leases ], resourceNames: [ operating-system-manager-leader-lock ], verbs: [ create, get, list, update, watch ] }
    - { apiGroups: [ operatingsystemmanager.k8c.io ], resources: [ operatingsystemprofiles ], verbs: [ get, list, watch ] }
    - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ create ] }
    - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], resourceNames: [ kubermatic:operating-system-manager-webhook ], verbs: [ delete, get, update ] }
    - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ create ] }
    - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], resourceNames: [ kubermatic:operating-system-manager-webhook ], verbs: [ get, update ] }
  namespaceLabels:
    - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
profiles:
  rancher:
    enables: [ rancher/management-clusters, rancher/provisioning-clusters, rancher/machine-configs, rancher/features, rancher/clusterrepos, rancher/auditpolicies, rancher/secrets, rancher/podsecurityadmissionconfigurationtemplates, rancher/settings, rancher/nodedrivers, rancher/clusterproxyconfigs, rancher/tokens, rancher/userattributes, rancher/authconfigs, rancher/namespaces, rancher/fleetworkspaces, rancher/globalroles, rancher/globalrolebindings, rancher/projectroletemplatebindings, rancher/clusterroletemplatebindings, rancher/roletemplates, rancher/projects, rancher/roles, rancher/rolebindings, rancher/clusterroles, rancher/clusterrolebindings, rancher/users ]
    changes: {}
  rancher-downstream:
    enables: [ rancher/management-clusters, rancher/provisioning-clusters, rancher/machine-configs, rancher/features, rancher/clusterrepos, rancher/auditpolicies, rancher/clusterauthtokens, rancher/namespaces, rancher/fleetworkspaces ]
    changes:
      rancher/management-clusters:
        authorizes: true
        rules:
          - { apiGroups: [ management.cattle.io ], resources: [ features ], verbs: [ get, list, watch ] }
          - { apiGroups: [ management.cattle.io ], resources: [ podsecurityadmissionconfigurationtemplates ], verbs: [ get, list, watch ] }
          - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
          - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
          - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
          - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
        own: []
        reports:
          - { apiGroups: [ management.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
  kubermatic-osm:
    enables: [ operatingsystemmanager.k8c.io/DefaultMachineDeployment, operatingsystemmanager.k8c.io/ValidateOperatingSystemProfile, operatingsystemmanager.k8c.io/ValidateOperatingSystemConfig ]
    changes: {}
  gardener:
    enables: [ PlantValidator ]
    changes: {}
  openshift:
    enables: [ autoscaling.openshift.io/ClusterResourceOverride, autoscaling.openshift.io/RunOnceDuration, scheduling.openshift.io/PodNodeConstraints, scheduling.openshift.io/OriginPodNodeEnvironment, network.openshift.io/ExternalIPRanger, network.openshift.io/RestrictedEndpointsAdmission, image.openshift.io/ImagePolicy, image.openshift.io/ImageLimitRange, security.openshift.io/SecurityContextConstraint, security.openshift.io/SCCExecRestrictions, route.openshift.io/IngressAdmission, quota.openshift.io/ClusterResourceQuota, security.openshift.io/DefaultSecurityContextConstraints, config.openshift.io/ValidateAuthentication, config.openshift.io/ValidateFeatureGate, config.openshift.io/ValidateConsole, config.openshift.io/ValidateImage, config.openshift.io/ValidateOAuth, config.openshift.io/ValidateProject, config.openshift.io/DenyDeleteClusterConfiguration, config.openshift.io/ValidateScheduler, quota.openshift.io/ValidateClusterResourceQuota, security.openshift.io/ValidateSecurityContextConstraints, authorization.openshift.io/ValidateRoleBindingRestriction, security.openshift.io/NamespaceExemptions, security.openshift.io/NamespaceSecurityAllocation ]
    changes:
      authorization.openshift.io/RestrictSubjectBindings:
        authorizes: false
        rules:
          - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
          - { apiGroups: [ authorization.openshift.io ], resources: [ rolebindingrestrictions ], verbs: [ list ] }
          - { apiGroups: [ user.openshift.io ], resources: [ groups ], verbs: [ get, list, watch ] }
          - { apiGroups: [ user.openshift.io ], resources: [ users ], verbs: [ get ] }
        own: []
        reports:
          - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
  kyverno:
    enables: [ policies.kyverno.io/guard ]
    changes: {}
plugins:
  rancher/management-clusters:
    authorizes: true
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ features ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ podsecurityadmissionconfigurationtemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ settings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ users ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
  rancher/provisioning-clusters:
    authorizes: true
    rules:
      - { apiGroups: [ "" ], resources: [ secrets ], verbs: [ create, delete, get, update ] }
      - { apiGroups: [ management.cattle.io ], resources: [ clusters ], verbs: [ get ] }
      - { apiGroups: [ management.cattle.io ], resources: [ features ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ podsecurityadmissionconfigurationtemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ provisioning.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ provisioning.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
  rancher/machine-configs:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ rke-machine-config.cattle.io ], resources: [ "*" ], verbs: [ get, list, watch ] }
  rancher/features:
    authorizes: false
    rules: []
    own: []
    reports: []
  rancher/clusterrepos:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ catalog.cattle.io ], resources: [ clusterrepos ], verbs: [ get, list, watch ] }
  rancher/auditpolicies:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ auditlog.cattle.io ], resources: [ auditpolicies ], verbs: [ get, list, watch ] }
  rancher/secrets:
    authorizes: false
    rules:
      - { apiGroups: [ "" ], resources: [ secrets ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ settings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ users ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ escalate, get, list, update, watch ] }
    own: []
    reports:
      - { apiGroups: [ "" ], resources: [ secrets ], verbs: [ get, list, watch ] }
  rancher/podsecurityadmissionconfigurationtemplates:
    authorizes: false
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
      - { apiGroups: [ provisioning.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ podsecurityadmissionconfigurationtemplates ], verbs: [ get, list, watch ] }
  rancher/settings:
    authorizes: false
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ settings ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ settings ], verbs: [ get, list, watch ] }
  rancher/nodedrivers:
    authorizes: false
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ nodes ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rke-machine.cattle.io ], resources: [ "*" ], verbs: [ list ] }
    own: []
    reports: []
  rancher/clusterproxyconfigs:
    authorizes: false
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ clusterproxyconfigs ], verbs: [ get, list, watch ] }
    own:
      - { apiGroups: [ coordination.k8s.io ], resources: [ leases ], verbs: [ create, delete, get, list, update ] }
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ clusterproxyconfigs ], verbs: [ get, list, watch ] }
  rancher/tokens:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ tokens ], verbs: [ get, list, watch ] }
  rancher/userattributes:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ userattributes ], verbs: [ get, list, watch ] }
  rancher/authconfigs:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ authconfigs ], verbs: [ get, list, watch ] }
  rancher/namespaces:
    authorizes: true
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
  rancher/fleetworkspaces:
    authorizes: false
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ create, get ] }
      - { apiGroups: [ management.cattle.io ], resources: [ fleetworkspaces ], verbs: [ "*", get, list, update, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ create, delete, get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ create, get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], resourceNames: [ fleetworkspace-admin ], verbs: [ bind ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ create, delete, get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ fleetworkspaces ], verbs: [ get, list, watch ] }
  rancher/globalroles:
    authorizes: true
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ globalrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ globalroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ roletemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ globalroles ], verbs: [ get, list, watch ] }
  rancher/globalrolebindings:
    authorizes: true
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ globalrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ globalroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ roletemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ globalrolebindings ], verbs: [ get, list, watch ] }
  rancher/projectroletemplatebindings:
    authorizes: false
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ clusterroletemplatebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ projectroletemplatebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ projects ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ roletemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ projectroletemplatebindings ], verbs: [ get, list, watch ] }
  rancher/clusterroletemplatebindings:
    authorizes: false
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ clusterroletemplatebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ globalrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ globalroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ roletemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ clusterroletemplatebindings ], verbs: [ get, list, watch ] }
  rancher/roletemplates:
    authorizes: true
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ globalroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ roletemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ roletemplates ], verbs: [ get, list, watch ] }
  rancher/projects:
    authorizes: false
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ projects ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ roletemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ users ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ projects ], verbs: [ get, list, watch ] }
  rancher/roles:
    authorizes: false
    rules: []
    own: []
    reports: []
  rancher/rolebindings:
    authorizes: false
    rules: []
    own: []
    reports: []
  rancher/clusterroles:
    authorizes: false
    rules: []
    own: []
    reports: []
  rancher/clusterrolebindings:
    authorizes: false
    rules: []
    own: []
    reports: []
  rancher/users:
    authorizes: true
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ userattributes ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ users ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
    own:
      - { apiGroups: [ coordination.k8s.io ], resources: [ leases ], verbs: [ create, delete, get, list, update ] }
    reports:
      - { apiGroups: [ management.cattle.io ], resources: [ users ], verbs: [ get, list, watch ] }
  rancher/clusterauthtokens:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ cluster.cattle.io ], resources: [ clusterauthtokens ], verbs: [ get, list, watch ] }
  operatingsystemmanager.k8c.io/DefaultMachineDeployment:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ cluster.k8s.io ], resources: [ machinedeployments ], verbs: [ get, list, watch ] }
  operatingsystemmanager.k8c.io/ValidateOperatingSystemProfile:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ operatingsystemmanager.k8c.io ], resources: [ operatingsystemprofiles ], verbs: [ get, list, watch ] }
  operatingsystemmanager.k8c.io/ValidateOperatingSystemConfig:
    authorizes: false
    rules: []
    own: []
    reports: []
  PlantValidator:
    authorizes: false
    rules:
      - { apiGroups: [ core.gardener.cloud ], resources: [ plants ], verbs: [ get, list, watch ] }
      - { apiGroups: [ core.gardener.cloud ], resources: [ projects ], verbs: [ get, list, watch ] }
    own:
      - { apiGroups: [ coordination.k8s.io ], resources: [ leases ], verbs: [ create, delete, get, list, update ] }
    reports:
      - { apiGroups: [ core.gardener.cloud ], resources: [ plants ], verbs: [ get, list, watch ] }
  autoscaling.openshift.io/ClusterResourceOverride:
    authorizes: false
    rules: []
    own: []
    reports: []
  authorization.openshift.io/RestrictSubjectBindings:
    authorizes: false
    rules:
      - { apiGroups: [ authorization.openshift.io ], resources: [ rolebindingrestrictions ], verbs: [ list ] }
      - { apiGroups: [ user.openshift.io ], resources: [ groups ], verbs: [ get, list, watch ] }
      - { apiGroups: [ user.openshift.io ], resources: [ users ], verbs: [ get ] }
    own: []
    reports:
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
  autoscaling.openshift.io/RunOnceDuration:
    authorizes: false
    rules: []
    own: []
    reports: []
  scheduling.openshift.io/PodNodeConstraints:
    authorizes: false
    rules: []
    own: []
    reports: []
  scheduling.openshift.io/OriginPodNodeEnvironment:
    authorizes: false
    rules:
      - { apiGroups: [ "" ], resources: [ events ], verbs: [ create ] }
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ nodes ], verbs: [ get ] }
      - { apiGroups: [ apps ], resources: [ replicasets ], verbs: [ get ] }
      - { apiGroups: [ batch ], resources: [ jobs ], verbs: [ get ] }
    own: []
    reports:
      - { apiGroups: [ "" ], resources: [ pods ], verbs: [ get, list, watch ] }
  network.openshift.io/ExternalIPRanger:
    authorizes: false
    rules: []
    own: []
    reports: []
  network.openshift.io/RestrictedEndpointsAdmission:
    authorizes: false
    rules: []
    own: []
    reports: []
  image.openshift.io/ImagePolicy:
    authorizes: false
    rules:
      - { apiGroups: [ "" ], resources: [ events ], verbs: [ create ] }
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ apps ], resources: [ replicasets ], verbs: [ get ] }
      - { apiGroups: [ batch ], resources: [ jobs ], verbs: [ get ] }
      - { apiGroups: [ config.openshift.io ], resources: [ images ], verbs: [ get, list, watch ] }
      - { apiGroups: [ image.openshift.io ], resources: [ images ], verbs: [ get, list, watch ] }
      - { apiGroups: [ image.openshift.io ], resources: [ imagestreams ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ "" ], resources: [ pods ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ replicationcontrollers ], verbs: [ get, list, watch ] }
      - { apiGroups: [ apps ], resources: [ daemonsets ], verbs: [ get, list, watch ] }
      - { apiGroups: [ apps ], resources: [ deployments ], verbs: [ get, list, watch ] }
      - { apiGroups: [ apps ], resources: [ replicasets ], verbs: [ get, list, watch ] }
      - { apiGroups: [ apps ], resources: [ statefulsets ], verbs: [ get, list, watch ] }
      - { apiGroups: [ apps.openshift.io ], resources: [ deploymentconfigs ], verbs: [ get, list, watch ] }
      - { apiGroups: [ batch ], resources: [ cronjobs ], verbs: [ get, list, watch ] }
      - { apiGroups: [ batch ], resources: [ jobs ], verbs: [ get, list, watch ] }
  image.openshift.io/ImageLimitRange:
    authorizes: false
    rules:
      - { apiGroups: [ "" ], resources: [ limitranges ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ image.openshift.io ], resources: [ imagestreammappings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ image.openshift.io ], resources: [ imagestreams ], verbs: [ get, list, watch ] }
  security.openshift.io/SecurityContextConstraint:
    authorizes: true
    rules:
      - { apiGroups: [ "" ], resources: [ events ], verbs: [ create ] }
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ apps ], resources: [ replicasets ], verbs: [ get ] }
      - { apiGroups: [ batch ], resources: [ jobs ], verbs: [ get ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ "" ], resources: [ pods ], verbs: [ get, list, watch ] }
  security.openshift.io/SCCExecRestrictions:
    authorizes: true
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ pods ], verbs: [ get ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], verbs: [ get, list, watch ] }
    own: []
    reports: []
  route.openshift.io/IngressAdmission:
    authorizes: true
    rules:
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ networking.k8s.io ], resources: [ ingresses ], verbs: [ get, list, watch ] }
  quota.openshift.io/ClusterResourceQuota:
    authorizes: true
    rules:
      - { apiGroups: [ "" ], resources: [ configmaps ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ events ], verbs: [ create ] }
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ persistentvolumeclaims ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ pods ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ replicationcontrollers ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ resourcequotas ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ secrets ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ services ], verbs: [ get, list, watch ] }
      - { apiGroups: [ apps ], resources: [ replicasets ], verbs: [ get ] }
      - { apiGroups: [ batch ], resources: [ jobs ], verbs: [ get ] }
      - { apiGroups: [ quota.openshift.io ], resources: [ clusterresourcequotas ], verbs: [ get, list, watch ] }
      - { apiGroups: [ quota.openshift.io ], resources: [ clusterresourcequotas/status ], verbs: [ update ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
    own: []
    reports: []
  security.openshift.io/DefaultSecurityContextConstraints:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], verbs: [ get, list, watch ] }
  config.openshift.io/ValidateAuthentication:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ config.openshift.io ], resources: [ authentications ], verbs: [ get, list, watch ] }
  config.openshift.io/ValidateFeatureGate:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ config.openshift.io ], resources: [ featuregates ], verbs: [ get, list, watch ] }
  config.openshift.io/ValidateConsole:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ config.openshift.io ], resources: [ consoles ], verbs: [ get, list, watch ] }
  config.openshift.io/ValidateImage:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ config.openshift.io ], resources: [ images ], verbs: [ get, list, watch ] }
  config.openshift.io/ValidateOAuth:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ config.openshift.io ], resources: [ oauths ], verbs: [ get, list, watch ] }
  config.openshift.io/ValidateProject:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ config.openshift.io ], resources: [ projects ], verbs: [ get, list, watch ] }
  config.openshift.io/DenyDeleteClusterConfiguration:
    authorizes: false
    rules: []
    own: []
    reports: []
  config.openshift.io/ValidateScheduler:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ config.openshift.io ], resources: [ schedulers ], verbs: [ get, list, watch ] }
  quota.openshift.io/ValidateClusterResourceQuota:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ quota.openshift.io ], resources: [ clusterresourcequotas ], verbs: [ get, list, watch ] }
  security.openshift.io/ValidateSecurityContextConstraints:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], verbs: [ get, list, watch ] }
  authorization.openshift.io/ValidateRoleBindingRestriction:
    authorizes: false
    rules: []
    own: []
    reports:
      - { apiGroups: [ authorization.openshift.io ], resources: [ rolebindingrestrictions ], verbs: [ get, list, watch ] }
  security.openshift.io/NamespaceExemptions:
    authorizes: true
    rules:
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], verbs: [ get, list, watch ] }
    own: []
    reports:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
  security.openshift.io/NamespaceSecurityAllocation:
    authorizes: false
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, patch, watch ] }
      - { apiGroups: [ security.internal.openshift.io ], resources: [ rangeallocations ], verbs: [ update ] }
    own: []
    reports: []
  policies.kyverno.io/guard:
    authorizes: false
    rules:
      - { apiGroups: [ "" ], resources: [ configmaps ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ events ], verbs: [ create ] }
      - { apiGroups: [ "" ], resources: [ limitranges ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ nodes ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ persistentvolumeclaims ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ persistentvolumes ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ pods ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ replicationcontrollers ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ resourcequotas ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ serviceaccounts ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ services ], verbs: [ get, list, watch ] }
      - { apiGroups: [ apps ], resources: [ daemonsets ], verbs: [ get, list, watch ] }
      - { apiGroups: [ apps ], resources: [ deployments ], verbs: [ get, list, watch ] }
      - { apiGroups: [ apps ], resources: [ replicasets ], verbs: [ get, list, watch ] }
      - { apiGroups: [ apps ], resources: [ statefulsets ], verbs: [ get, list, watch ] }
      - { apiGroups: [ authorization.k8s.io ], resources: [ subjectaccessreviews ], verbs: [ create ] }
      - { apiGroups: [ autoscaling ], resources: [ horizontalpodautoscalers ], verbs: [ get, list, watch ] }
      - { apiGroups: [ batch ], resources: [ cronjobs ], verbs: [ get, list, watch ] }
      - { apiGroups: [ batch ], resources: [ jobs ], verbs: [ get, list, watch ] }
      - { apiGroups: [ kyverno.io ], resources: [ cleanuppolicies ], verbs: [ list, watch ] }
      - { apiGroups: [ kyverno.io ], resources: [ cleanuppolicies/status ], verbs: [ patch ] }
      - { apiGroups: [ kyverno.io ], resources: [ clustercleanuppolicies ], verbs: [ list, watch ] }
      - { apiGroups: [ kyverno.io ], resources: [ clustercleanuppolicies/status ], verbs: [ patch ] }
      - { apiGroups: [ kyverno.io ], resources: [ clusterpolicies ], verbs: [ list, watch ] }
      - { apiGroups: [ kyverno.io ], resources: [ clusterpolicies/status ], verbs: [ patch ] }
      - { apiGroups: [ kyverno.io ], resources: [ policies ], verbs: [ list, watch ] }
      - { apiGroups: [ kyverno.io ], resources: [ policies/status ], verbs: [ patch ] }
      - { apiGroups: [ networking.k8s.io ], resources: [ ingresses ], verbs: [ get, list, watch ] }
      - { apiGroups: [ networking.k8s.io ], resources: [ networkpolicies ], verbs: [ get, list, watch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ deletingpolicies ], verbs: [ list, watch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ deletingpolicies/status ], verbs: [ patch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ generatingpolicies ], verbs: [ list, watch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ generatingpolicies/status ], verbs: [ patch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ imagevalidatingpolicies ], verbs: [ list, watch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ imagevalidatingpolicies/status ], verbs: [ patch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ mutatingpolicies ], verbs: [ list, watch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ mutatingpolicies/status ], verbs: [ patch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ namespaceddeletingpolicies ], verbs: [ list, watch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ namespaceddeletingpolicies/status ], verbs: [ patch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ namespacedgeneratingpolicies ], verbs: [ list, watch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ namespacedgeneratingpolicies/status ], verbs: [ patch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ namespacedimagevalidatingpolicies ], verbs: [ list, watch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ namespacedimagevalidatingpolicies/status ], verbs: [ patch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ namespacedmutatingpolicies ], verbs: [ list, watch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ namespacedmutatingpolicies/status ], verbs: [ patch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ namespacedvalidatingpolicies ], verbs: [ list, watch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ namespacedvalidatingpolicies/status ], verbs: [ patch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ policyexceptions ], verbs: [ list, watch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ validatingpolicies ], verbs: [ list, watch ] }
      - { apiGroups: [ policies.kyverno.io ], resources: [ validatingpolicies/status ], verbs: [ patch ] }
      - { apiGroups: [ policy ], resources: [ poddisruptionbudgets ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ storage.k8s.io ], resources: [ storageclasses ], verbs: [ get, list, watch ] }
    own: []
    reports: []
  pod-security:
    authorizes: false
    rules:
      - { apiGroups: [ "" ], resources: [ events ], verbs: [ create ] }
      - { apiGroups: [ apps ], resources: [ replicasets ], verbs: [ get ] }
      - { apiGroups: [ batch ], resources: [ jobs ], verbs: [ get ] }
    own: []
    reports:
      - { apiGroups: [ "" ], resources: [ pods ], verbs: [ get, list, watch ] }
