// Package example sets a condition, then reads the service into the
// same variable at the top of each attempt and redoes only the address. The write
// succeeds, and the condition never reaches the server.
package example

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type Reconciler struct{ client.Client }

func markResolved(svc *corev1.Service) {
	meta.SetStatusCondition(&svc.Status.Conditions, metav1.Condition{
		Type: "Resolved", Status: metav1.ConditionTrue, Reason: "NameFound",
	})
}

func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	svc := &corev1.Service{}
	if err := r.Get(ctx, req.NamespacedName, svc); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	markResolved(svc)
	return ctrl.Result{}, retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := r.Get(ctx, req.NamespacedName, svc); err != nil {
			return err
		}
		svc.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: svc.Name + ".example.com"}}
		return r.Status().Update(ctx, svc) // want `.svc. is read again and sent without the change`
	})
}
