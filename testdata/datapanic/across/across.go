// Package across brings cluster data and the crash together from two packages.
package across

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/testdata/datapanic/across/manifests"
	"example.com/testdata/datapanic/across/relay"
	"example.com/testdata/datapanic/api"
)

type Reconciler struct {
	client.Client
	cs kubernetes.Interface
}

func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	var b api.Backup
	if err := r.Get(ctx, req.NamespacedName, &b); err != nil {
		manifests.Die(err) // want `klog.Fatal .*manifests.Die`
	}
	klog.Info(manifests.Claim(b.Name, manifests.Options{Class: b.Spec.Format, Size: "1Gi"}))
	claim := manifests.Claim(b.Name, manifests.Options{Size: b.Spec.Size}) // want `resource.MustParse .*manifests.Claim .*storage`
	manifests.Create(ctx, r.cs, claim)                                     // want `klog.Fatal .*manifests.Create`
	manifests.Create(ctx, r.cs, claim)
	klog.Info(relay.Scratch("1Gi"))
	klog.Info(relay.Scratch(b.Spec.Size))                               // want `relay.Scratch .*manifests.Claim`
	klog.Info(b.Spec.Filter.MustMatcher())                              // want `MustMatcher`
	klog.Info(resource.MustParse(manifests.Setting(ctx, r.cs, "size"))) // want `resource.MustParse`
	return reconcile.Result{}, nil
}

func reportedWhereItIs(node *corev1.Node) resource.Quantity { return manifests.Spare(node) }

func createdWithoutRoot(ctx context.Context, cs kubernetes.Interface) {
	manifests.Create(ctx, cs, relay.Scratch("1Gi"))
}

var Handler = cache.ResourceEventHandlerFuncs{
	AddFunc:    manifests.Forget,
	DeleteFunc: manifests.Forget, // want `tombstone`
}
