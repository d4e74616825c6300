// Package outcomes has the same fault under roots that end differently.
package outcomes

import (
	"context"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"example.com/testdata/datapanic/api"
)

type Reconciler struct{ client.Client }

func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	var b api.Backup
	if err := r.Get(ctx, client.ObjectKey{Namespace: req.Namespace, Name: "nightly"}, &b); err != nil {
		klog.Fatal(err) // want `ends the process`
	}
	klog.Info(resource.MustParse(b.Spec.Size)) // want `controller-runtime has to recover`
	go func() {
		klog.Info(resource.MustParse(b.Spec.Size)) // want `crashes the process`
	}()
	shared(&b)
	return reconcile.Result{}, nil
}

var Requests = handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []reconcile.Request {
	klog.Info(resource.MustParse(o.GetLabels()["size"])) // want `crashes the process from a map func`
	shared(o)
	return nil
})

func shared(o client.Object) {
	klog.Info(resource.MustParse(o.GetLabels()["size"])) // want `crashes the process from a map func`
}

func Admit(_ context.Context, req admission.Request) admission.Response {
	klog.Info(resource.MustParse(string(req.Object.Raw))) // want `fails the request`
	return admission.Allowed("")
}

func Size(b *api.Backup) resource.Quantity {
	return resource.MustParse(b.Spec.Size) // want `one bad object panics whatever calls it`
}
