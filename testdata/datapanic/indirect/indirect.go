// Package indirect hands cluster data on through iterators, tables and variables.
package indirect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/datapanic/across/manifests"
	"example.com/testdata/datapanic/api"
)

type Reconciler struct {
	client.Client
	cs kubernetes.Interface
}

var fatalf = klog.Fatalf

func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var cm corev1.ConfigMap
	if err := r.Get(ctx, req.NamespacedName, &cm); err != nil {
		return ctrl.Result{}, err
	}
	for _, step := range []func(context.Context, *corev1.ConfigMap) error{r.save, r.saveWithRetries, r.usage} {
		if err := step(ctx, &cm); err != nil {
			return ctrl.Result{}, err
		}
	}
	var group sync.WaitGroup
	group.Go(func() {
		klog.Info(regexp.MustCompile(cm.Data["pattern"])) // want `crashes the process from a goroutine`
	})
	group.Wait()
	if cm.Data["owner"] == "" {
		fatalf("%s has no owner", cm.Name) // want `cluster data can lead to .klog\.Fatalf.`
	}
	return ctrl.Result{}, nil
}

func (r *Reconciler) save(ctx context.Context, cm *corev1.ConfigMap) error {
	if err := r.Update(ctx, cm); err != nil {
		klog.Fatal(err) // want `an error from the API server leads to .klog\.Fatal.`
	}
	return nil
}

func (r *Reconciler) saveWithRetries(ctx context.Context, cm *corev1.ConfigMap) error {
	for range 3 {
		err := r.Create(ctx, cm)
		if err == nil {
			return nil
		}
		time.Sleep(time.Second)
	}
	panic("giving up") // want `error from the API server`
}

func (r *Reconciler) usage(ctx context.Context, _ *corev1.ConfigMap) error {
	reply, err := r.cs.CoreV1().RESTClient().Get().AbsPath("/usage").DoRaw(ctx)
	if err != nil {
		return err
	}
	klog.Info(resource.MustParse(string(reply))) // want `.resource\.MustParse. is given cluster data in .string\(reply\).`
	return nil
}

// Seed is not one of the steps.
func (r *Reconciler) Seed(ctx context.Context) {
	if err := r.Create(ctx, &corev1.ConfigMap{}); err != nil {
		klog.Fatal(err)
	}
}

var parsers = map[string]func(string) any{
	"size": func(text string) any { return resource.MustParse(text) }, // want `.resource\.MustParse. is given cluster data in .text.`
}

func Dispatch(cm *corev1.ConfigMap) any { return parsers["size"](cm.Data["size"]) }

func Iterators(cm *corev1.ConfigMap) {
	for _, pattern := range maps.All(cm.Data) {
		klog.Info(regexp.MustCompile(pattern)) // want `.regexp\.MustCompile. is given cluster data in .pattern.`
	}
	for pattern := range patterns(cm) {
		klog.Info(regexp.MustCompile(pattern)) // want `.regexp\.MustCompile. is given cluster data in .pattern.`
	}
	for pattern := range literals(cm) {
		klog.Info(regexp.MustCompile(pattern))
	}
}

func patterns(cm *corev1.ConfigMap) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, text := range cm.Data {
			if !yield(text) {
				return
			}
		}
	}
}

func literals(cm *corev1.ConfigMap) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, text := range cm.Data {
			if !yield(regexp.QuoteMeta(text)) {
				return
			}
		}
	}
}

func Elements(u *unstructured.Unstructured) bool {
	var hosts []any
	_ = json.Unmarshal([]byte(u.GetAnnotations()["hosts"]), &hosts)
	known := []any{"localhost", u.GetName()}
	return slices.ContainsFunc(known, func(host any) bool { return host.(string) == "" }) ||
		slices.ContainsFunc(hosts, func(host any) bool { return host.(string) == "" }) // want `.host. is asserted .* is unstructured content`
}

func Collected(cm *corev1.ConfigMap) {
	var errs []error
	for _, text := range cm.Data {
		var n int
		if _, err := fmt.Sscanf(text, "%d", &n); err != nil {
			errs = append(errs, err)
		}
	}
	if len(errs) > 0 {
		panic(errors.Join(errs...)) // want `cluster data can lead to a panic`
	}
}

func Admit(w http.ResponseWriter, req *http.Request) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(req.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var pod corev1.Pod
	if err := json.Unmarshal(review.Request.Object.Raw, &pod); err != nil {
		klog.Fatal(err) // want `cluster data can lead to .klog\.Fatal.`
	}
}

type change struct {
	verb string
	obj  any
}

func Handlers() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) { handle(obj, "add") },
		DeleteFunc: func(obj any) {
			record(change{"delete", obj})
			handle(obj, "delete")
		},
	}
}

func record(c change) {
	klog.Info(c.verb, c.obj.(*corev1.Pod).Name) // want `can be a tombstone`
}

func handle(obj any, verb string) {
	switch verb {
	case "add":
		klog.Info(obj.(*corev1.Pod).Spec.NodeName)
	case "delete":
		klog.Info(obj.(*corev1.Pod).Name) // want `can be a tombstone`
	}
}

func Poll(ctx context.Context, c client.Client) {
	for {
		if ctx.Err() != nil {
			return
		}
		if err := c.List(ctx, &corev1.PodList{}); err != nil {
			klog.Fatal(err) // want `an error from the API server leads to .klog\.Fatal.`
		}
		time.Sleep(time.Minute)
	}
}

func Claims(b *api.Backup) {
	klog.Info(new(manifests.Volume).WithSize("1Gi").WithClass(b.Spec.Format).Size())
	klog.Info(new(manifests.Volume).WithSize(b.Spec.Size).Size()) // want `is given cluster data ..Claims → Volume.Size`
}
