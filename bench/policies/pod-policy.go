// The twin of pod-faults.ts, as a lean webhook: the standard library alone, decoding only the fields that it reads.
package main

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
)

type labelled struct {
	Name   string
	Labels map[string]string
}

type container struct {
	Name, Image     string
	Resources       struct{ Limits struct{ Memory string } }
	SecurityContext struct{ Privileged bool }
}

type request struct {
	UID, Namespace string
	Object         struct {
		Metadata labelled
		Spec     struct{ Containers, InitContainers []container }
	}
}

type status struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

type answer struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Response   struct {
		UID     string  `json:"uid"`
		Allowed bool    `json:"allowed"`
		Status  *status `json:"status,omitempty"`
	} `json:"response"`
}

var (
	frozen  = map[string]bool{}
	buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

func faultsOf(asked *request) (faults []string) {
	if frozen[asked.Namespace] {
		faults = append(faults, "the namespace takes no new pods")
	}
	if _, has := asked.Object.Metadata.Labels["app.kubernetes.io/name"]; !has {
		faults = append(faults, "the pod needs the label app.kubernetes.io/name")
	}
	for _, each := range slices.Concat(asked.Object.Spec.Containers, asked.Object.Spec.InitContainers) {
		if !strings.HasPrefix(each.Image, "registry.example.com/") && !strings.HasPrefix(each.Image, "mirror.example.com/") {
			faults = append(faults, each.Name+" needs an image from a trusted registry")
		}
		if each.SecurityContext.Privileged {
			faults = append(faults, each.Name+" may not be privileged")
		}
		if each.Resources.Limits.Memory == "" {
			faults = append(faults, each.Name+" needs a memory limit")
		}
	}
	return faults
}

func judge(reply http.ResponseWriter, call *http.Request) {
	body := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(body)
	body.Reset()
	var review struct{ Request request }
	_, err := body.ReadFrom(call.Body)
	if err != nil || json.Unmarshal(body.Bytes(), &review) != nil {
		http.Error(reply, "the body is no AdmissionReview", http.StatusBadRequest)
		return
	}
	verdict := answer{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"}
	faults := faultsOf(&review.Request)
	verdict.Response.UID, verdict.Response.Allowed = review.Request.UID, faults == nil
	if faults != nil {
		verdict.Response.Status = &status{http.StatusForbidden, strings.Join(faults, "; ")}
	}
	reply.Header().Set("Content-Type", "application/json")
	json.NewEncoder(reply).Encode(&verdict)
}

// Arguments: the address, the certificate, its key, and a JSON list of Namespaces.
func main() {
	var namespaces []struct{ Metadata labelled }
	state, err := os.ReadFile(os.Args[4])
	if err == nil {
		err = json.Unmarshal(state, &namespaces)
	}
	if err != nil {
		log.Fatal(err)
	}
	for _, each := range namespaces {
		frozen[each.Metadata.Name] = each.Metadata.Labels["frozen"] == "true"
	}
	onlyHTTP1 := map[string]func(*http.Server, *tls.Conn, http.Handler){}
	server := http.Server{Addr: os.Args[1], Handler: http.HandlerFunc(judge), TLSNextProto: onlyHTTP1}
	log.Fatal(server.ListenAndServeTLS(os.Args[2], os.Args[3]))
}
