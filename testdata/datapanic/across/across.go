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
	if err := r.Get(ctx, client.ObjectKey{Namespace: req.Namespace, Name: "nightly"}, &b); err != nil {
		manifests.Die(err) // want `an error from the API server leads to .klog\.Fatal.`
	}
	klog.Info(manifests.Claim(b.Name, manifests.Options{Class: b.Spec.Format, Size: "1Gi"}))
	claim := manifests.Claim(b.Name, manifests.Options{Size: b.Spec.Size}) // want `MustParse. is given cluster data .*manifests.Claim → storage`
	manifests.Create(ctx, r.cs, claim)                                     // want `leads to .klog.Fatal. .*manifests.Create`
	manifests.Create(ctx, r.cs, claim)
	klog.Info(relay.Scratch("1Gi"))
	klog.Info(relay.Scratch(b.Spec.Size))                               // another route to the line above that must change
	klog.Info(relay.Spill(b.Spec.Size))                                 // want `relay.Spill → manifests.Limits`
	klog.Info(b.Spec.Filter.MustMatcher())                              // want `cluster data can lead to a panic`
	klog.Info(resource.MustParse(manifests.Setting(ctx, r.cs, "size"))) // want `.resource\.MustParse. is given cluster data in .manifests\.Setting\(ctx, r\.cs, "size"\).`
	return reconcile.Result{}, nil
}

func reportedWhereItIs(node *corev1.Node) resource.Quantity { return manifests.Spare(node) }

func createdWithoutRoot(ctx context.Context, cs kubernetes.Interface) {
	manifests.Create(ctx, cs, relay.Scratch("1Gi"))
}

var Handler = cache.ResourceEventHandlerFuncs{
	AddFunc:    manifests.Forget,
	DeleteFunc: manifests.Forget, // want `can be a tombstone.* from a delete handler`
}
