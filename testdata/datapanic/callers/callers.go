// Package callers crashes on cluster data in helpers, which matters or not
// depending on who calls them.
package callers

import (
	"context"
	"regexp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/datapanic/api"
)

type Reconciler struct {
	client.Client
	limit resource.Quantity
	sizer sizer
	match func(string) *regexp.Regexp
}

func Setup(ctx context.Context, mgr ctrl.Manager) error {
	var cm corev1.ConfigMap
	if err := mgr.GetAPIReader().Get(ctx, client.ObjectKey{Name: "settings"}, &cm); err != nil {
		return err
	}
	r := &Reconciler{Client: mgr.GetClient(), limit: onlyAtStartUp(&cm), sizer: parser{}, match: inField}
	format := resource.MustParse(cm.Data["format"])
	klog.Info(format, atStartUpAndLater(&cm), dataOnlyAtStartUp(cm.Data["floor"]))
	return ctrl.NewControllerManagedBy(mgr).For(&api.Backup{}).Complete(r)
}

func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var b api.Backup
	var cm corev1.ConfigMap
	if err := r.Get(ctx, req.NamespacedName, &b); err != nil {
		return ctrl.Result{}, err
	}
	klog.Info(atStartUpAndLater(&cm), dataOnlyAtStartUp("1Gi"), onlyConstants("1Gi"))
	klog.Info(outer(b.Spec), inner(b.Spec.Format), r.sizer.size(b.Spec.Size), r.match(b.Spec.Format))
	klog.Info(resource.MustParse(identity("1Gi")), identity(b.Spec.Size))
	klog.Info(must(time.ParseDuration("1h")))
	klog.Info(must(time.ParseDuration(b.Spec.Format))) // want `cluster data can lead to a panic`
	klog.Info(MustDuration("1h"))
	klog.Info(MustDuration(b.Spec.Format)) // want `cluster data can lead to a panic`
	klog.Info(shielded(b.Spec.Size))
	return ctrl.Result{}, nil
}

func onlyAtStartUp(cm *corev1.ConfigMap) resource.Quantity {
	return resource.MustParse(cm.Data["limit"])
}

func atStartUpAndLater(cm *corev1.ConfigMap) resource.Quantity {
	return resource.MustParse(cm.Data["limit"]) // want `.resource\.MustParse. is given cluster data in .cm\.Data\["limit"\].`
}

func dataOnlyAtStartUp(text string) resource.Quantity { return resource.MustParse(text) }

func onlyConstants(text string) resource.Quantity { return resource.MustParse(text) }

func outer(spec api.BackupSpec) resource.Quantity { return inner(spec.Size) }

func inner(text string) resource.Quantity {
	return resource.MustParse(text) // want `.resource\.MustParse. is given cluster data in .text.`
}

type sizer interface {
	size(text string) resource.Quantity
}

type parser struct{}

func (parser) size(text string) resource.Quantity {
	return resource.MustParse(text) // want `.resource\.MustParse. is given cluster data in .text.`
}

func inField(text string) *regexp.Regexp {
	return regexp.MustCompile(text) // want `.regexp\.MustCompile. is given cluster data in .text.`
}

func identity[T any](v T) T { return v }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func MustDuration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	if err != nil {
		panic(err)
	}
	return d
}

func shielded(text string) (q resource.Quantity) {
	defer func() {
		if r := recover(); r != nil {
			klog.Error(r)
		}
	}()
	return behindRecover(text)
}

func behindRecover(text string) resource.Quantity { return resource.MustParse(text) }

type Planner struct {
	cs    kubernetes.Interface
	limit resource.Quantity
}

func NewPlanner(ctx context.Context, cs kubernetes.Interface) *Planner {
	cm, err := cs.CoreV1().ConfigMaps("home").Get(ctx, "planner", metav1.GetOptions{})
	if err != nil {
		klog.Fatal(err)
	}
	return &Planner{cs: cs, limit: resource.MustParse(cm.Data["limit"])}
}
