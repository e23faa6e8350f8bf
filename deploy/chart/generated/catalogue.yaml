# Written by `npm run chart:sync`. Do not edit.
reloadedKeys: [ profiles, plugins, exemptions ]
sccPlugin: security.openshift.io/SecurityContextConstraint
rules:
  gateway:
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ mutatingwebhookconfigurations ], verbs: [ create ] }
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ mutatingwebhookconfigurations ], resourceNames: [ sluice ], verbs: [ delete, get, update ] }
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ validatingwebhookconfigurations ], verbs: [ create ] }
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ validatingwebhookconfigurations ], resourceNames: [ sluice ], verbs: [ delete, get, update ] }
  accessReviews:
    - { apiGroups: [ authorization.k8s.io ], resources: [ subjectaccessreviews ], verbs: [ create ] }
  kubermatic:
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ mutatingwebhookconfigurations ], resourceNames: [ operating-system-manager.kubermatic.io ], verbs: [ get, update ] }
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ mutatingwebhookconfigurations ], verbs: [ create ] }
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ validatingwebhookconfigurations ], resourceNames: [ operating-system-manager.kubermatic.io ], verbs: [ get, update ] }
    - { apiGroups: [ admissionregistration.k8s.io ], resources: [ validatingwebhookconfigurations ], verbs: [ create ] }
    - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], resourceNames: [ kubermatic:operating-system-manager-webhook ], verbs: [ get, update ] }
    - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ create ] }
    - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], resourceNames: [ kubermatic:operating-system-manager-webhook ], verbs: [ get, update, delete ] }
    - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ create ] }
    - { apiGroups: [ operatingsystemmanager.k8c.io ], resources: [ operatingsystemprofiles ], verbs: [ get, list, watch ] }
    - { apiGroups: [ coordination.k8s.io ], resources: [ leases ], resourceNames: [ operating-system-manager-leader-lock ], verbs: [ create, update, get, list, watch ] }
  namespaceLabels:
    - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ list, watch, get ] }
profiles: [ rancher, rancher-downstream, kubermatic-osm, gardener, openshift ]
plugins:
  - name: rancher/management-clusters
    profile: rancher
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
  - name: rancher/provisioning-clusters
    profile: rancher
    authorizes: true
    rules:
      - { apiGroups: [ "" ], resources: [ secrets ], verbs: [ create, delete, get, update ] }
      - { apiGroups: [ management.cattle.io ], resources: [ clusters ], verbs: [ get ] }
      - { apiGroups: [ management.cattle.io ], resources: [ features ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ podsecurityadmissionconfigurationtemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
  - { name: rancher/machine-configs, profile: rancher }
  - { name: rancher/features, profile: rancher }
  - { name: rancher/clusterrepos, profile: rancher }
  - { name: rancher/auditpolicies, profile: rancher }
  - name: rancher/secrets
    profile: rancher
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ settings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ users ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ escalate, get, list, update, watch ] }
  - name: rancher/podsecurityadmissionconfigurationtemplates
    profile: rancher
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
      - { apiGroups: [ provisioning.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
  - name: rancher/settings
    profile: rancher
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ settings ], verbs: [ get, list, watch ] }
  - name: rancher/nodedrivers
    profile: rancher
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ nodes ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rke-machine.cattle.io ], resources: [ "*" ], verbs: [ list ] }
  - name: rancher/clusterproxyconfigs
    profile: rancher
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ clusterproxyconfigs ], verbs: [ list ] }
  - { name: rancher/tokens, profile: rancher }
  - { name: rancher/userattributes, profile: rancher }
  - { name: rancher/authconfigs, profile: rancher }
  - name: rancher/namespaces
    profile: rancher
    authorizes: true
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
  - name: rancher/fleetworkspaces
    profile: rancher
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ create, delete, get ] }
      - { apiGroups: [ management.cattle.io ], resources: [ fleetworkspaces ], verbs: [ "*", get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ create, delete, get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ create, delete, get, list, patch, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], resourceNames: [ fleetworkspace-admin ], verbs: [ bind ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ create, delete, get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
  - name: rancher/globalroles
    profile: rancher
    authorizes: true
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ globalrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ globalroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ roletemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
  - name: rancher/globalrolebindings
    profile: rancher
    authorizes: true
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ globalrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ globalroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ roletemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
  - name: rancher/projectroletemplatebindings
    profile: rancher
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
  - name: rancher/clusterroletemplatebindings
    profile: rancher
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
  - name: rancher/roletemplates
    profile: rancher
    authorizes: true
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ globalroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ roletemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
  - name: rancher/projects
    profile: rancher
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ clusters ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ projects ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ roletemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ users ], verbs: [ get, list, watch ] }
  - { name: rancher/roles, profile: rancher }
  - { name: rancher/rolebindings, profile: rancher }
  - { name: rancher/clusterroles, profile: rancher }
  - { name: rancher/clusterrolebindings, profile: rancher }
  - name: rancher/users
    profile: rancher
    authorizes: true
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ userattributes ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ users ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
  - name: rancher/management-clusters
    profile: rancher-downstream
    authorizes: true
    rules:
      - { apiGroups: [ management.cattle.io ], resources: [ features ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ podsecurityadmissionconfigurationtemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
  - name: rancher/provisioning-clusters
    profile: rancher-downstream
    authorizes: true
    rules:
      - { apiGroups: [ "" ], resources: [ secrets ], verbs: [ create, delete, get, update ] }
      - { apiGroups: [ management.cattle.io ], resources: [ clusters ], verbs: [ get ] }
      - { apiGroups: [ management.cattle.io ], resources: [ features ], verbs: [ get, list, watch ] }
      - { apiGroups: [ management.cattle.io ], resources: [ podsecurityadmissionconfigurationtemplates ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
  - { name: rancher/machine-configs, profile: rancher-downstream }
  - { name: rancher/features, profile: rancher-downstream }
  - { name: rancher/clusterrepos, profile: rancher-downstream }
  - { name: rancher/auditpolicies, profile: rancher-downstream }
  - { name: rancher/clusterauthtokens, profile: rancher-downstream }
  - name: rancher/namespaces
    profile: rancher-downstream
    authorizes: true
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
  - name: rancher/fleetworkspaces
    profile: rancher-downstream
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ create, delete, get ] }
      - { apiGroups: [ management.cattle.io ], resources: [ fleetworkspaces ], verbs: [ "*", get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ create, delete, get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ create, delete, get, list, patch, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], resourceNames: [ fleetworkspace-admin ], verbs: [ bind ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ create, delete, get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
  - { name: operatingsystemmanager.k8c.io/DefaultMachineDeployment, profile: kubermatic-osm }
  - { name: operatingsystemmanager.k8c.io/ValidateOperatingSystemProfile, profile: kubermatic-osm }
  - { name: operatingsystemmanager.k8c.io/ValidateOperatingSystemConfig, profile: kubermatic-osm }
  - name: PlantValidator
    profile: gardener
    rules:
      - { apiGroups: [ core.gardener.cloud ], resources: [ plants ], verbs: [ get, list, watch ] }
      - { apiGroups: [ core.gardener.cloud ], resources: [ projects ], verbs: [ get, list, watch ] }
  - { name: autoscaling.openshift.io/ClusterResourceOverride, profile: openshift }
  - name: authorization.openshift.io/RestrictSubjectBindings
    profile: openshift
    offByDefault: true
    rules:
      - { apiGroups: [ authorization.openshift.io ], resources: [ rolebindingrestrictions ], verbs: [ list ] }
      - { apiGroups: [ user.openshift.io ], resources: [ groups ], verbs: [ get, list, watch ] }
      - { apiGroups: [ user.openshift.io ], resources: [ users ], verbs: [ get ] }
    profileRules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
  - { name: autoscaling.openshift.io/RunOnceDuration, profile: openshift }
  - { name: scheduling.openshift.io/PodNodeConstraints, profile: openshift }
  - name: scheduling.openshift.io/OriginPodNodeEnvironment
    profile: openshift
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ nodes ], verbs: [ get ] }
  - { name: network.openshift.io/ExternalIPRanger, profile: openshift }
  - { name: network.openshift.io/RestrictedEndpointsAdmission, profile: openshift }
  - name: image.openshift.io/ImagePolicy
    profile: openshift
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ config.openshift.io ], resources: [ images ], verbs: [ get, list, watch ] }
      - { apiGroups: [ image.openshift.io ], resources: [ images ], verbs: [ get, list, watch ] }
      - { apiGroups: [ image.openshift.io ], resources: [ imagestreams ], verbs: [ get, list, watch ] }
  - name: image.openshift.io/ImageLimitRange
    profile: openshift
    rules:
      - { apiGroups: [ "" ], resources: [ limitranges ], verbs: [ get, list, watch ] }
  - name: security.openshift.io/SecurityContextConstraint
    profile: openshift
    authorizes: true
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], verbs: [ get, list, watch ] }
  - name: security.openshift.io/SCCExecRestrictions
    profile: openshift
    authorizes: true
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ pods ], verbs: [ get ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ security.openshift.io ], resources: [ securitycontextconstraints ], verbs: [ get, list, watch ] }
  - name: route.openshift.io/IngressAdmission
    profile: openshift
    authorizes: true
    rules:
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterrolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ clusterroles ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ rolebindings ], verbs: [ get, list, watch ] }
      - { apiGroups: [ rbac.authorization.k8s.io ], resources: [ roles ], verbs: [ get, list, watch ] }
  - name: quota.openshift.io/ClusterResourceQuota
    profile: openshift
    rules:
      - { apiGroups: [ "" ], resources: [ configmaps ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ persistentvolumeclaims ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ pods ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ replicationcontrollers ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ resourcequotas ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ secrets ], verbs: [ get, list, watch ] }
      - { apiGroups: [ "" ], resources: [ services ], verbs: [ get, list, watch ] }
      - { apiGroups: [ quota.openshift.io ], resources: [ clusterresourcequotas ], verbs: [ get, list, watch ] }
      - { apiGroups: [ quota.openshift.io ], resources: [ clusterresourcequotas/status ], verbs: [ update ] }
  - { name: security.openshift.io/DefaultSecurityContextConstraints, profile: openshift }
  - { name: config.openshift.io/ValidateAuthentication, profile: openshift }
  - { name: config.openshift.io/ValidateFeatureGate, profile: openshift }
  - { name: config.openshift.io/ValidateConsole, profile: openshift }
  - { name: config.openshift.io/ValidateImage, profile: openshift }
  - { name: config.openshift.io/ValidateOAuth, profile: openshift }
  - { name: config.openshift.io/ValidateProject, profile: openshift }
  - { name: config.openshift.io/DenyDeleteClusterConfiguration, profile: openshift }
  - { name: config.openshift.io/ValidateScheduler, profile: openshift }
  - { name: quota.openshift.io/ValidateClusterResourceQuota, profile: openshift }
  - { name: security.openshift.io/ValidateSecurityContextConstraints, profile: openshift }
  - { name: authorization.openshift.io/ValidateRoleBindingRestriction, profile: openshift }
  - name: security.openshift.io/NamespaceSecurityAllocation
    profile: openshift
    rules:
      - { apiGroups: [ "" ], resources: [ namespaces ], verbs: [ get, list, patch, watch ] }
  - { name: pod-security }
