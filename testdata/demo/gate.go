package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const awakeGate = "sleep.example.com/awake"

// A Gate opens the readiness gate of each pod that has been woken.
type Gate struct{ client.Client }

// Reconcile opens the gate once the pod runs.
func (g *Gate) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	var pod corev1.Pod
	if err := g.Get(ctx, req.NamespacedName, &pod); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if pod.Status.Phase != corev1.PodRunning {
		return reconcile.Result{RequeueAfter: 30}, nil
	}
	pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: awakeGate, Status: corev1.ConditionTrue})
	return reconcile.Result{}, g.Update(ctx, &pod)
}
