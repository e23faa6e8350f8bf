# The twin of pod-faults.ts. OPA answers a POST to / with data.system.main.
package system

pod := input.request.object

main := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": verdict,
}

verdict := {"uid": input.request.uid, "allowed": true} if count(faults) == 0

else := {"uid": input.request.uid, "allowed": false, "status": {"code": 403, "message": concat(", ", faults)}}

faults contains "the namespace takes no new pods" if {
	data.kubernetes.namespaces[input.request.namespace].metadata.labels.frozen == "true"
}

faults contains "the pod needs the label app.kubernetes.io/name" if not pod.metadata.labels["app.kubernetes.io/name"]

every_container := array.concat(pod.spec.containers, object.get(pod.spec, "initContainers", []))

faults contains sprintf("%s needs an image from a trusted registry", [each.name]) if {
	some each in every_container
	not strings.any_prefix_match(each.image, ["registry.example.com/", "mirror.example.com/"])
}

faults contains sprintf("%s may not be privileged", [each.name]) if {
	some each in every_container
	each.securityContext.privileged
}

faults contains sprintf("%s needs a memory limit", [each.name]) if {
	some each in every_container
	not each.resources.limits.memory
}
