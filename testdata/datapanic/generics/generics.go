// Package generics has containers and text whose types are type parameters.
package generics

import (
	"context"
	"encoding/json"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type Reconciler struct {
	client.Client
	defaults map[string]string
}

func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var config corev1.ConfigMap
	if err := r.Get(ctx, req.NamespacedName, &config); err != nil {
		return ctrl.Result{}, err
	}
	compileAll(config.Data)
	if _, ok := lookup(config.Data, "pattern"); !ok {
		panic("no pattern") // want `cluster data can lead to a panic`
	}
	if _, ok := lookup(map[string]int{"replicas": 1}, "replicas"); !ok {
		panic("no default")
	}
	return ctrl.Result{}, nil
}

func lookup[M ~map[K]V, K comparable, V any](m M, key K) (V, bool) {
	v, ok := m[key]
	return v, ok
}

func compileAll[M ~map[string]S, S ~string](patterns M) {
	for _, pattern := range patterns {
		regexp.MustCompile(string(pattern)) // want `.regexp\.MustCompile. is given cluster data in .string\(pattern\).`
	}
}

func decodedCopy[T client.Object](cm *corev1.ConfigMap, obj T) T {
	_ = json.Unmarshal([]byte(cm.Data["template"]), obj)
	return obj.DeepCopyObject().(T)
}
